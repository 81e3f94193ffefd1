// Guesses which files a script reads or writes, from the names in its text.
#pragma once

#include <filesystem>
#include <set>
#include <string>

namespace natgrad::worker {

// The names of files and folders that a text in any language may refer to.
class Mentions {
 public:
  // `extension` is that of the language's modules, such as ".py", which an import leaves out.
  Mentions(std::string text, std::string extension);

  // Whether the text mentions a file or folder of this name.
  bool Has(const std::filesystem::path& name) const;
  // Whether the text plainly writes the file, as `> NAME` and `open("NAME", "w")` do.
  bool Writes(const std::filesystem::path& name) const { return written_.contains(name.string()); }

 private:
  std::string text_;
  std::string extension_;
  std::set<std::string> words_;
  std::set<std::string> written_;
};

}  // namespace natgrad::worker
