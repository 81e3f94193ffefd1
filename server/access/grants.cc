#include "server/access/grants.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/field_error.h"
#include "base/status_macros.h"

namespace natgrad::server {
namespace {

constexpr size_t kMaxTokenBytes = 1'024;

std::vector<std::string> WordsBeforeComment(absl::string_view line) {
  std::vector<std::string> words = absl::StrSplit(line, absl::ByAnyChar(" \t"), absl::SkipEmpty());
  words.erase(std::ranges::find_if(words, [](const std::string& word) { return word[0] == '#'; }),
              words.end());
  return words;
}

absl::Status CheckToken(const std::string& token) {
  if (token.size() > kMaxTokenBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat("the token is over the limit of ", kMaxTokenBytes, " bytes"));
  }
  if (!std::ranges::all_of(token, absl::ascii_isgraph)) {
    return absl::InvalidArgumentError("the token must be printable ASCII");
  }
  // Otherwise the line "TOKEN,reader" would be read as one token with the default role, admin.
  if (token.find_first_of(",;\"'") != std::string::npos) {
    return absl::InvalidArgumentError(
        "the token has a comma, semicolon or quote; write TOKEN ROLE PROJECT with spaces between");
  }
  // Such a token was copied from a URL, and its holders would send it decoded.
  if (RE2::PartialMatch(token, "%(u[[:xdigit:]]{2})?[[:xdigit:]]{2}")) {
    return absl::InvalidArgumentError("the token has a percent escape; write the character itself");
  }
  return absl::OkStatus();
}

absl::StatusOr<Role> ParseRole(const std::string& word) {
  for (const Role role : {Role::kReader, Role::kWorker, Role::kAdmin}) {
    if (absl::EqualsIgnoreCase(word, NameOf(role))) return role;
  }
  return absl::InvalidArgumentError("the second word must be reader, worker or admin");
}

absl::StatusOr<Grant> ParseGrant(const std::vector<std::string>& words) {
  static const RE2 project_name("[A-Za-z0-9][A-Za-z0-9._-]{0,63}");
  if (words.size() > 3) return absl::InvalidArgumentError("has more than TOKEN ROLE PROJECT");
  NATGRAD_RETURN_IF_ERROR(CheckToken(words[0]));
  Grant grant{.token = words[0]};
  if (words.size() > 1) {
    NATGRAD_ASSIGN_OR_RETURN(grant.role, ParseRole(words[1]));
  }
  if (words.size() > 2) {
    if (!RE2::FullMatch(words[2], project_name)) {
      return absl::InvalidArgumentError(
          "the project must be a letter or digit, then up to 63 of those, '.', '_' or '-'");
    }
    grant.project = words[2];
  }
  return grant;
}

}  // namespace

absl::StatusOr<std::vector<Grant>> ParseGrants(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) {
    return absl::InvalidArgumentError("is UTF-16 or binary; save it as UTF-8");
  }
  // Files that were concatenated may have a byte order mark anywhere.
  const std::string plain = absl::StrReplaceAll(
      std::string(text), {{"\xEF\xBB\xBF", ""}, {"\xC2\xA0", " "}, {"\r\n", "\n"}, {"\r", "\n"}});
  std::vector<Grant> grants;
  std::map<std::string, Grant> first_seen;
  int number = 0;
  for (const absl::string_view line : absl::StrSplit(plain, '\n')) {
    ++number;
    const std::vector<std::string> words = WordsBeforeComment(line);
    if (words.empty()) continue;
    const std::string place = absl::StrCat("line ", number);
    absl::StatusOr<Grant> grant = ParseGrant(words);
    if (!grant.ok()) return Within(place, grant.status());
    grant->line = number;
    const auto [first, is_new] = first_seen.try_emplace(grant->token, *grant);
    if (is_new) grants.push_back(*grant);
    if (first->second != *grant) {
      return FieldError(place, absl::StrCat("gives the token of line ", first->second.line,
                                            " another role or project"));
    }
  }
  return grants;
}

}  // namespace natgrad::server
