// The syntax of a filter: comparisons such as `metrics.gain > 85`, joined by AND. What a field
// means is up to the list that is filtered.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "google/protobuf/descriptor.h"
#include "server/store/store.h"

namespace natgrad::server {

// One comparison of a filter, as it was written but for its quotes.
struct FilterTerm {
  std::string field;
  Condition::Comparison comparison = Condition::Comparison::kEqual;
  std::string operand;
  bool operand_is_quoted = false;

  // Whether the comparison is = or !=, and so needs no order among the values.
  bool TestsEquality() const;

  // Whether `value`, on the left of the comparison, passes it against `right`.
  template <typename T>
  bool Holds(const T& value, const T& right) const {
    switch (comparison) {
      case Condition::Comparison::kEqual:
        return value == right;
      case Condition::Comparison::kUnequal:
        return value != right;
      case Condition::Comparison::kLess:
        return value < right;
      case Condition::Comparison::kAtMost:
        return value <= right;
      case Condition::Comparison::kGreater:
        return value > right;
      case Condition::Comparison::kAtLeast:
        return value >= right;
    }
    return false;
  }
};

// Turns `metrics."a<b"` or `metrics.'a<b'` into `metrics.a<b`. Any other field stays as it is.
std::string FieldWithoutQuotes(const std::string& field);

// An empty filter has no terms. Errors here and below name the field "filter".
absl::StatusOr<std::vector<FilterTerm>> ParseFilterTerms(const std::string& filter);

// The term's operand as a number, which is never NaN.
absl::StatusOr<double> NumberOperand(const FilterTerm& term);

// The term's operand as `true` or `false`. The term must test equality.
absl::StatusOr<bool> BooleanOperand(const FilterTerm& term);

// The number of the state that the operand names: "completed" or "TRIAL_STATE_COMPLETED", where
// `prefix` is "TRIAL_STATE_". The term must test equality.
absl::StatusOr<int> StateOperand(const FilterTerm& term,
                                 const google::protobuf::EnumDescriptor& states,
                                 absl::string_view prefix);

// Refuses a term that uses <, <=, > or >=. `values` is plural, as in "states".
absl::Status RequireEqualityTest(const FilterTerm& term, absl::string_view values);

}  // namespace natgrad::server
