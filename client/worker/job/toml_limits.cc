#include "client/worker/job/toml_limits.h"

#include <re2/re2.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"

namespace natgrad::worker {
namespace {

// A job needs four levels. The parser recurses once for each part of a key and for each bracket.
constexpr int kMaxTomlDepth = 16;
// Ten keys for each parameter of the largest space. Each part of a dotted key counts, since the
// parser searches a list of all earlier tables for it.
constexpr int kMaxTomlKeys = 100'000;

// Matches a whole string or comment, whose content is skipped, or one character of TOML's
// structure. A string that is never closed matches too, so that no text is searched twice.
const RE2& TomlToken() {
  static const RE2 token(
      R"re((?s)("""(?:[^\\]|\\.|\\\z)*?(?:"{3,5}|\z)|\x27{3}.*?(?:\x27{3,5}|\z))re"
      R"re(|"(?:[^"\\\n]|\\.)*"?|\x27[^\x27\n]*\x27?|#[^\n]*|[][{}.,=\n]))re",
      RE2::Latin1);
  return token;
}

}  // namespace

absl::Status CheckTomlLimits(const std::string& text) {
  int brackets = 0;
  int key_parts = 1;
  int keys = 0;
  re2::StringPiece rest(text);
  re2::StringPiece token;
  const auto refuse = [&](const std::string& cause) {
    const auto line = 1 + std::count(text.data(), token.data(), '\n');
    return FieldError(absl::StrCat(line), cause);
  };
  while (RE2::FindAndConsume(&rest, TomlToken(), &token)) {
    const char first = token[0];
    if (first == '"' || first == '\'' || first == '#') continue;
    if (first == '=' || (first == ']' && brackets == 1)) keys += key_parts;
    if (first == '[' || first == '{') ++brackets;
    if (first == ']' || first == '}') --brackets;
    key_parts = first == '.' ? key_parts + 1 : 1;
    if (brackets > kMaxTomlDepth || key_parts > kMaxTomlDepth) {
      return refuse(absl::StrCat("is nested deeper than the limit of ", kMaxTomlDepth, " levels"));
    }
    if (keys > kMaxTomlKeys) {
      return refuse(absl::StrCat("the file has more than the limit of ", kMaxTomlKeys, " keys"));
    }
  }
  return absl::OkStatus();
}

}  // namespace natgrad::worker
