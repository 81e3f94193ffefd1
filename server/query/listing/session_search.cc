#include "server/query/listing/session_search.h"

#include <re2/re2.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "server/spec/limits.h"

namespace natgrad::server {

absl::StatusOr<SessionSearch> SessionSearch::Parse(const std::string& text) {
  NATGRAD_RETURN_IF_ERROR(CheckSize("search", text.size(), kMaxNameBytes, "bytes"));
  RE2::Options options(RE2::Quiet);
  options.set_literal(true);
  options.set_case_sensitive(false);
  SessionSearch search;
  const std::vector<std::string> words =
      absl::StrSplit(text, absl::ByAnyChar(" \t\r\n"), absl::SkipEmpty());
  for (const std::string& word : words) {
    search.words_.push_back(std::make_shared<const RE2>(word, options));
    if (!search.words_.back()->ok()) return FieldError("search", "is not UTF-8");
  }
  return search;
}

bool SessionSearch::Matches(const std::string& id,
                            const google::protobuf::Map<std::string, std::string>& labels) const {
  if (words_.empty()) return true;
  // No word has a space, so none can match across two of these parts.
  std::string text = id;
  for (const auto& [key, value] : labels) absl::StrAppend(&text, " ", key, "=", value);
  return std::ranges::all_of(words_,
                             [&text](const auto& word) { return RE2::PartialMatch(text, *word); });
}

}  // namespace natgrad::server
