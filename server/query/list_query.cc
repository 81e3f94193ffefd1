#include "server/query/list_query.h"

#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "core/support/stable_hash.h"
#include "server/spec/limits.h"

namespace natgrad::server {
namespace {

using Column = Condition::Column;
using Comparison = Condition::Comparison;

// What the filter of one kind of list may name.
struct Vocabulary {
  std::map<std::string, Column> columns;
  const google::protobuf::EnumDescriptor* states;
  absl::string_view state_prefix;
};

absl::StatusOr<double> ParseState(const std::string& text, const Vocabulary& vocabulary) {
  std::vector<std::string> names;
  for (int i = 1; i < vocabulary.states->value_count(); ++i) {
    const google::protobuf::EnumValueDescriptor& state = *vocabulary.states->value(i);
    names.push_back(
        absl::AsciiStrToLower(absl::StripPrefix(state.name(), vocabulary.state_prefix)));
    if (absl::EqualsIgnoreCase(text, names.back()) || text == state.name()) return state.number();
  }
  return absl::InvalidArgumentError(
      absl::StrCat("\"", text, "\" is no state; there are ", absl::StrJoin(names, ", ")));
}

absl::StatusOr<Condition> ParseCondition(const std::string& name, const std::string& sign,
                                         const std::string& operand, const Vocabulary& vocabulary) {
  const std::map<std::string, Comparison> comparisons = {
      {"=", Comparison::kEqual},   {"!=", Comparison::kUnequal}, {"<", Comparison::kLess},
      {"<=", Comparison::kAtMost}, {">", Comparison::kGreater},  {">=", Comparison::kAtLeast}};
  const auto column = vocabulary.columns.find(absl::AsciiStrToLower(name));
  if (column == vocabulary.columns.end()) {
    const auto append_name = [](std::string* out, const auto& known) { *out += known.first; };
    return absl::InvalidArgumentError(
        absl::StrCat("cannot compare \"", name, "\", only ",
                     absl::StrJoin(vocabulary.columns, ", ", append_name)));
  }
  Condition condition{.column = column->second, .comparison = comparisons.at(sign)};
  if (condition.column == Column::kState) {
    if (sign != "=" && sign != "!=") {
      return absl::InvalidArgumentError("states have no order; use = or !=");
    }
    NATGRAD_ASSIGN_OR_RETURN(condition.operand, ParseState(operand, vocabulary));
  } else if (!absl::SimpleAtod(operand, &condition.operand) || std::isnan(condition.operand)) {
    return absl::InvalidArgumentError(absl::StrCat("\"", operand, "\" is not a number"));
  }
  return condition;
}

absl::StatusOr<std::vector<Condition>> ParseFilter(const std::string& filter,
                                                   const Vocabulary& vocabulary) {
  static const LazyRE2 kTerm = {
      R"re((?i)\s*(\w+)\s*(!=|<=|>=|=|<|>)\s*"?([\w.+-]+)"?(?:\s+AND\b|\s*$))re"};
  std::vector<Condition> conditions;
  re2::StringPiece rest(filter);
  std::string name;
  std::string sign;
  std::string operand;
  while (!rest.empty()) {
    if (!RE2::Consume(&rest, *kTerm, &name, &sign, &operand)) {
      return absl::InvalidArgumentError(
          absl::StrCat("expected comparisons such as \"state = x\" joined by AND, at \"",
                       std::string(rest), "\""));
    }
    NATGRAD_ASSIGN_OR_RETURN(conditions.emplace_back(),
                             ParseCondition(name, sign, operand, vocabulary));
  }
  return conditions;
}

template <typename Request>
absl::StatusOr<ListQuery> Parse(const Request& request, const std::string& parent,
                                const Vocabulary& vocabulary) {
  ListQuery query;
  NATGRAD_RETURN_IF_ERROR(CheckLabel("filter", request.filter()));
  absl::StatusOr<std::vector<Condition>> conditions = ParseFilter(request.filter(), vocabulary);
  if (!conditions.ok()) return Within("filter", conditions.status());
  query.conditions = *std::move(conditions);

  if (request.page_size() < 0) return FieldError("page_size", "must not be negative");
  const int size = request.page_size() == 0 ? kDefaultPageSize : request.page_size();
  query.limit = {.rows = std::min(size, kMaxPageSize), .bytes = kMaxPageBytes};

  const uint64_t scope = CombineHash(StableHash(parent), StableHash(request.filter()));
  query.scope = absl::StrCat(absl::Hex(scope), ":");
  if (request.page_token().empty()) return query;
  std::string token;
  if (absl::WebSafeBase64Unescape(request.page_token(), &token)) {
    query.after = token.substr(token.find(':') + 1);
  }
  if (query.NextPageToken(query.after) != request.page_token()) {
    return FieldError("page_token", "did not come from this list with this filter and order");
  }
  return query;
}

}  // namespace

std::string ListQuery::NextPageToken(const std::string& place) const {
  // The hash covers the place too, or a damaged one could reach the store as bytes that are no
  // text.
  return absl::WebSafeBase64Escape(absl::StrCat(absl::Hex(StableHash(scope + place)), ":", place));
}

absl::StatusOr<ListQuery> ParseListQuery(const v1::ListSessionsRequest& request) {
  return Parse(request, "",
               {{{"state", Column::kState}}, v1::SessionState_descriptor(), "SESSION_STATE_"});
}

absl::StatusOr<ListQuery> ParseListQuery(const v1::ListTrialsRequest& request) {
  return Parse(request, absl::StrCat(request.session_id(), "\n", request.order_by()),
               {{{"id", Column::kId}, {"state", Column::kState}, {"value", Column::kValue}},
                v1::TrialState_descriptor(),
                "TRIAL_STATE_"});
}

}  // namespace natgrad::server
