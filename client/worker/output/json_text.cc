#include "client/worker/output/json_text.h"

#include <google/protobuf/util/json_util.h>
#include <re2/re2.h>

#include <algorithm>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "client/worker/output/printed_text.h"

namespace natgrad::worker {
namespace {

// The length of the string that `text` begins with, quotes included.
size_t StringLength(absl::string_view text) {
  size_t end = 1;
  while (end < text.size() && text[end] != text.front()) end += text[end] == '\\' ? 2 : 1;
  return std::min(end + 1, text.size());
}

// The length of the number or word that `text` begins with, or 1 for any other character.
size_t WordLength(absl::string_view text) {
  const auto in_word = [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("+-.#*_()", c);
  };
  return std::max<size_t>(std::ranges::find_if_not(text, in_word) - text.begin(), 1);
}

bool NeedsQuotes(absl::string_view word) {
  static const RE2 standard(R"([\s,:{}\[\]]|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?)",
                            RE2::Latin1);
  return !RE2::FullMatch({word.data(), word.size()}, standard) && PrintedNumber(word).ok();
}

// Puts quotes around the numbers and words that JSON does not allow, so that protobuf's parser
// accepts them. The depth is checked here because that parser's time grows quickly with it.
absl::StatusOr<std::string> StandardJson(absl::string_view text) {
  std::string json;
  json.reserve(text.size());
  int depth = 0;
  while (!text.empty()) {
    const char first = text.front();
    if (first == '}' || first == ']') depth = std::max(depth - 1, 0);
    if ((first == '{' || first == '[') && ++depth > kMaxJsonDepth) {
      return absl::InvalidArgumentError(
          absl::StrCat("it is nested more than ", kMaxJsonDepth, " levels deep"));
    }
    const bool string = first == '"' || first == '\'';
    const absl::string_view token = text.substr(0, string ? StringLength(text) : WordLength(text));
    const char* quote = !string && NeedsQuotes(token) ? "\"" : "";
    absl::StrAppend(&json, quote, token, quote);
    text.remove_prefix(token.size());
  }
  return json;
}

}  // namespace

absl::StatusOr<Json> ParseJson(absl::string_view text) {
  NATGRAD_ASSIGN_OR_RETURN(const std::string standard, StandardJson(text));
  Json json;
  const auto status = google::protobuf::util::JsonStringToMessage(standard, &json);
  if (status.ok()) return json;
  const std::string message(status.message());
  return absl::InvalidArgumentError(message.substr(0, message.find('\n')));
}

}  // namespace natgrad::worker
