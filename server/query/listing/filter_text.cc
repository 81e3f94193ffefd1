#include "server/query/listing/filter_text.h"

#include <re2/re2.h>

#include <cmath>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "server/spec/limits.h"

namespace natgrad::server {
namespace {

constexpr size_t kMaxFilterBytes = 8192;
constexpr size_t kMaxFilterTerms = 64;

Condition::Comparison ComparisonOf(const std::string& sign) {
  using enum Condition::Comparison;
  const std::map<std::string, Condition::Comparison> comparisons = {
      {"=", kEqual},   {"==", kEqual},  {"!=", kUnequal}, {"<", kLess},
      {"<=", kAtMost}, {">", kGreater}, {">=", kAtLeast}};
  return comparisons.at(sign);
}

bool IsQuoted(const std::string& text) { return text.starts_with('"') || text.starts_with('\''); }

// Within quotes, the quotation mark itself is written twice.
std::string WithoutQuotes(const std::string& text) {
  if (!IsQuoted(text)) return text;
  const std::string mark = text.substr(0, 1);
  return absl::StrReplaceAll(text.substr(1, text.size() - 2), {{mark + mark, mark}});
}

}  // namespace

bool FilterTerm::TestsEquality() const {
  return comparison == Condition::Comparison::kEqual ||
         comparison == Condition::Comparison::kUnequal;
}

std::string FieldWithoutQuotes(const std::string& field) {
  static const LazyRE2 kQuoted = {R"re((\w+\.)?("(?:[^"]|"")*"|'(?:[^']|'')*'))re"};
  std::string group;
  std::string name;
  return RE2::FullMatch(field, *kQuoted, &group, &name) ? group + WithoutQuotes(name) : field;
}

absl::StatusOr<std::vector<FilterTerm>> ParseFilterTerms(const std::string& filter) {
  NATGRAD_RETURN_IF_ERROR(CheckSize("filter", filter.size(), kMaxFilterBytes, "bytes"));
  // A field runs up to its sign, so it may hold spaces. In `metrics."a<b"`, quotes protect a sign.
  static const LazyRE2 kTerm = {
      R"re((?i)\s*((?:\w+\.)?(?:"(?:[^"]|"")*"|'(?:[^']|'')*'|[^<>=!"\s][^<>=!]*?)))re"
      R"re(\s*(==|!=|<=|>=|=|<|>)\s*)re"
      R"re(("(?:[^"]|"")*"|'(?:[^']|'')*'|[^<>=!"'\s]+))re"
      R"re((?:\s+AND\b|\s*$))re"};
  std::vector<FilterTerm> terms;
  const std::string trimmed(absl::StripAsciiWhitespace(filter));
  re2::StringPiece rest(trimmed);
  while (!rest.empty()) {
    std::string field;
    std::string sign;
    std::string operand;
    if (!RE2::Consume(&rest, *kTerm, &field, &sign, &operand)) {
      return FieldError("filter", absl::StrCat("expected comparisons such as \"metrics.gain > 85\" "
                                               "joined by AND, at \"",
                                               std::string(rest), "\""));
    }
    terms.push_back({.field = FieldWithoutQuotes(field),
                     .comparison = ComparisonOf(sign),
                     .operand = WithoutQuotes(operand),
                     .operand_is_quoted = IsQuoted(operand)});
  }
  NATGRAD_RETURN_IF_ERROR(CheckSize("filter", terms.size(), kMaxFilterTerms, "comparisons"));
  return terms;
}

absl::StatusOr<double> NumberOperand(const FilterTerm& term) {
  double number = 0;
  if (absl::SimpleAtod(term.operand, &number) && !std::isnan(number)) return number;
  return FieldError("filter", absl::StrCat(term.field, " is compared with \"", term.operand,
                                           "\", which is not a number"));
}

absl::StatusOr<bool> BooleanOperand(const FilterTerm& term) {
  NATGRAD_RETURN_IF_ERROR(RequireEqualityTest(term, "true and false"));
  bool truth = false;
  if (absl::SimpleAtob(term.operand, &truth)) return truth;
  return FieldError("filter",
                    absl::StrCat(term.field, " is true or false, not \"", term.operand, "\""));
}

absl::StatusOr<int> StateOperand(const FilterTerm& term,
                                 const google::protobuf::EnumDescriptor& states,
                                 absl::string_view prefix) {
  NATGRAD_RETURN_IF_ERROR(RequireEqualityTest(term, "states"));
  std::vector<std::string> names;
  // The first value of an enum is the unspecified one.
  for (int i = 1; i < states.value_count(); ++i) {
    const google::protobuf::EnumValueDescriptor& state = *states.value(i);
    names.push_back(absl::AsciiStrToLower(absl::StripPrefix(state.name(), prefix)));
    if (absl::EqualsIgnoreCase(term.operand, names.back()) || term.operand == state.name()) {
      return state.number();
    }
  }
  return FieldError("filter", absl::StrCat("\"", term.operand, "\" is no state; there are ",
                                           absl::StrJoin(names, ", ")));
}

absl::Status RequireEqualityTest(const FilterTerm& term, absl::string_view values) {
  if (term.TestsEquality()) return absl::OkStatus();
  return FieldError("filter", absl::StrCat(values, " have no order; use = or !="));
}

}  // namespace natgrad::server
