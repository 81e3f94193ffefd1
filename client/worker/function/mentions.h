#pragma once

#include <filesystem>
#include <set>
#include <string>

namespace natgrad::worker {

// The names of files and folders that a text in any language may refer to.
class Mentions {
 public:
  // An import leaves out the `extension` of a module's file.
  Mentions(std::string text, std::string extension);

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
