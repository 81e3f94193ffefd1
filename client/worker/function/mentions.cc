#include "client/worker/function/mentions.h"

#include <re2/re2.h>

#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"

namespace natgrad::worker {

Mentions::Mentions(std::string text, std::string extension)
    : text_(std::move(text)), extension_(std::move(extension)) {
  static const RE2 next_word(R"(([\w.-]*\w))", RE2::Latin1);
  re2::StringPiece rest(text_);
  for (std::string word; RE2::FindAndConsume(&rest, next_word, &word);) {
    words_.insert(word);
    // As in "import lib.model".
    for (const absl::string_view name : absl::StrSplit(word, '.')) words_.emplace(name);
  }
  // Python runs this file for each package that is imported.
  if (words_.contains("import")) words_.insert("__init__");

  // The `>` of "<file>k.txt" and of "a -> k.txt" redirects nothing.
  static const RE2 redirection(
      R"re((?:(?:^|[\s>])[\d&]?>|\btee(?: -a)? )[ \t]*((?:\$\([^)\n]*\)|[^\s;|&<>()])+))re",
      RE2::Latin1);
  static const RE2 opening(
      R"re(["']([^"'\n]+)["']\)*(?:(?:,\s*|\.open\()(?:mode\s*=\s*)?["'][wa][bt]?["']|\.write_))re",
      RE2::Latin1);
  static const RE2 last_name(R"(([^/"']+)["']*$)", RE2::Latin1);
  for (const RE2* writing : {&redirection, &opening}) {
    rest = text_;
    for (std::string path, name; RE2::FindAndConsume(&rest, *writing, &path);) {
      if (RE2::PartialMatch(path, last_name, &name)) written_.insert(name);
    }
  }
}

bool Mentions::Has(const std::filesystem::path& name) const {
  static const RE2 one_word(R"([\w.-]*\w)", RE2::Latin1);
  if (!RE2::FullMatch(name.string(), one_word)) return absl::StrContains(text_, name.string());
  return words_.contains(name.string()) ||
         (name.extension() == extension_ && words_.contains(name.stem().string()));
}

}  // namespace natgrad::worker
