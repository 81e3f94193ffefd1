#include "client/worker/output/captured_number.h"

#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "client/table/cell.h"
#include "client/worker/output/printed_text.h"

namespace natgrad::worker {
namespace {

// How far in front of a capture its number's start is sought. No printed number is this long.
constexpr size_t kLookBehindBytes = 64;

// How many bytes at the end of `before` belong to the number that `group` begins in.
size_t MissedStart(absl::string_view before, absl::string_view group) {
  static const RE2 start(R"([^\w.+)\]-](-?\d*\.?\d*(?:\d\.?[eEdD][-+]?\d*)?)\z)", RE2::Latin1);
  static const RE2 number(R"(-?(?:\d+\.?\d*|\.\d+)(?:[eEdD][-+]?\d+|[eEdD][-+]?)?[,;]?)",
                          RE2::Latin1);
  static const RE2 thousands(R"([ =:$](-?[1-9]\d{0,2}(?:[,']\d{3})*[,'])\z)", RE2::Latin1);
  static const RE2 last_three_digits(R"(\d{3}(?:\.\d*)?)", RE2::Latin1);
  const std::string tail =
      absl::StrCat(before.size() < kLookBehindBytes ? "\n" : "",
                   before.substr(before.size() - std::min(before.size(), kLookBehindBytes)));
  std::string missed;
  if (Matches(group, last_three_digits) && RE2::PartialMatch(tail, thousands, &missed)) {
    return missed.size();
  }
  RE2::PartialMatch(tail, start, &missed);
  return !group.empty() && Matches(absl::StrCat(missed, group), number) ? missed.size() : 0;
}

// How many bytes at the start of `after` belong to the number that `group` ends in.
size_t MissedEnd(absl::string_view group, absl::string_view after) {
  static const RE2 number(R"([-+]?\.?\d[\d.]*[eEdD]?[-+]?)", RE2::Latin1);
  static const RE2 ending(R"((\d*(?:\.\d*)?[eEdD][-+]?\d+|\.\d+|\.?#\w+))", RE2::Latin1);
  static const RE2 lettered(R"(.*[eEdD])", RE2::Latin1);
  static const RE2 signed_digits(R"(([-+]\d+))", RE2::Latin1);
  // Fortran writes an exponent of three digits without its letter.
  static const RE2 mantissa(R"([-+]?\d?\.\d+)", RE2::Latin1);
  static const RE2 bare_exponent(R"(([-+]\d{3})(?:[^\d.]|$))", RE2::Latin1);
  if (!Matches(group, number)) return 0;
  re2::StringPiece rest(after.data(), after.size());
  std::string missed;
  if (RE2::Consume(&rest, ending, &missed)) return missed.size();
  if (Matches(group, lettered)) RE2::Consume(&rest, signed_digits, &missed);
  if (Matches(group, mantissa)) RE2::Consume(&rest, bare_exponent, &missed);
  return missed.size();
}

// How many bytes at the start of `after` may continue the number with thousands separators or a
// decimal comma.
size_t MissedCommaPart(absl::string_view group, absl::string_view after, bool takes_fractions) {
  static const RE2 whole(R"([-+]?\d+)", RE2::Latin1);
  static const RE2 thousands(R"(((?:[,']\d{3})+(?:\.\d+)?)(?:\s|$))", RE2::Latin1);
  static const RE2 decimals(R"((,\d+(?:[eE][-+]?\d+)?)(?:\s|$))", RE2::Latin1);
  if (!Matches(group, whole)) return 0;
  re2::StringPiece rest(after.data(), after.size());
  std::string missed;
  if (!RE2::Consume(&rest, thousands, &missed) && takes_fractions) {
    RE2::Consume(&rest, decimals, &missed);
  }
  return missed.size();
}

// Parses a capture without the punctuation after the number, which '(\S+)' also takes.
absl::StatusOr<double> NumberOfGroup(absl::string_view group) {
  const absl::string_view number = group.substr(0, group.find_last_not_of(",;") + 1);
  // An empty group shows a flaw of the pattern rather than a missing value.
  return number.empty() ? table::ParseNumber(group) : PrintedNumber(number);
}

}  // namespace

CapturedNumber ReadCapture(absl::string_view text, size_t start, size_t end, GroupEdges edges) {
  static const RE2 has_exponent(R"(.*[\d.](?:[eEdD][-+]?|[-+])\d+[,;]?)", RE2::Latin1);
  const absl::string_view before = text.substr(0, start);
  const absl::string_view group = text.substr(start, end - start);
  const absl::string_view after = text.substr(end);
  CapturedNumber number{.start = start, .end = end, .value = NumberOfGroup(group)};
  if (!edges.fixes_start) number.start -= MissedStart(before, group);
  if (!edges.fixes_end) number.end += MissedEnd(group, after);
  // A comma in front of the number shows that commas separate fields.
  if (!edges.fixes_end && number.end == end && !absl::EndsWith(before, ",")) {
    number.end += MissedCommaPart(group, after, edges.takes_fractions);
  }
  const absl::string_view whole = text.substr(number.start, number.end - number.start);
  if (whole.size() == group.size()) return number;

  const absl::StatusOr<double> value = NumberOfGroup(whole);
  if (value.ok() && number.value.ok() && *value == *number.value) return number;
  const bool drops_sign =
      !edges.takes_minus && number.start < start && absl::StartsWith(whole, "-");
  if (value.ok() && (std::isnan(*value) ||
                     (!drops_sign && (std::isinf(*value) || Matches(whole, has_exponent))))) {
    number.value = value;
    return number;
  }
  number.value = absl::InvalidArgumentError(absl::StrCat(
      "the pattern's group takes only ", table::Quoted(group), " of ", table::Quoted(whole),
      drops_sign ? "; write -? inside the group to keep the sign, or in front of it to drop it"
                 : "; write the rest inside the group, or beside it to leave it out"));
  return number;
}

}  // namespace natgrad::worker
