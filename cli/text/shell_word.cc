#include "cli/text/shell_word.h"

#include <re2/re2.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace natgrad::cli {

std::string ShellWord(const std::string& word) {
  static const RE2 plain(R"([\w@%+:,./-][\w@%+=:,./-]*)");
  if (RE2::FullMatch(word, plain)) return word;
  return absl::StrCat("'", absl::StrReplaceAll(word, {{"'", R"('\'')"}}), "'");
}

}  // namespace natgrad::cli
