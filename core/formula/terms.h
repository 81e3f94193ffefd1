// The typed values that a formula's phrases have while it is compiled, and the operations on them.
// An operation on arrays works element by element.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/formula/expression.h"
#include "core/formula/option_label.h"

namespace natgrad::formula {

struct Term {
  enum class Kind : uint8_t {
    kNumber,
    kCondition,
    // A choice or an ordinal. Its nodes are indices into `options`.
    kChoice,
    // A text or `none`, which is `literal`. It has no nodes.
    kLabel,
  };

  Kind kind = Kind::kNumber;
  // One for each element, row by row.
  std::vector<int> nodes = {};
  // Empty for a single value.
  std::vector<int> shape = {};
  const std::vector<OptionLabel>* options = nullptr;
  const OptionLabel* literal = nullptr;
  // The part of the formula's text that the term comes from.
  std::string_view source = {};
};

// Builds the nodes of terms. An error gives the position of the term at fault.
class TermBuilder {
 public:
  explicit TermBuilder(std::string_view text) : text_(text) {}

  ExpressionBuilder& nodes() { return nodes_; }

  // An error at the start of `source`, which is a part of the text.
  absl::Status Error(std::string_view source, std::string_view cause) const;

  // Refuses to go on if `more` nodes would make the formula too large.
  absl::Status CheckRoom(std::string_view source, int64_t more) const;

  // Counts elements that are gone through without building a node for each.
  absl::Status Spend(std::string_view source, int64_t elements);

  absl::StatusOr<Term> AsNumber(const Term& term);
  // A number is true unless it is zero or NaN.
  absl::StatusOr<Term> AsCondition(const Term& term);
  // Refuses an array.
  absl::Status CheckSingle(const Term& term) const;

  // Applies an operation to numbers or conditions. Arrays among them must have the same shape.
  absl::StatusOr<Term> Combine(Operation operation, Term::Kind kind,
                               const std::vector<Term>& operands);

  absl::StatusOr<Term> Arithmetic(Operation operation, const std::vector<const Term*>& operands);
  absl::StatusOr<Term> Logic(Operation operation, const std::vector<const Term*>& operands);
  // `relation` is one of < <= > >= == and !=.
  absl::StatusOr<Term> Compare(std::string_view relation, const Term& left, const Term& right);

 private:
  absl::StatusOr<Term> IsOption(const Term& choice, const Term& option);
  absl::StatusOr<Term> HasIndex(const Term& choice, int index);
  absl::StatusOr<Term> SameOption(const Term& left, const Term& right);

  std::string_view text_;
  ExpressionBuilder nodes_;
  int64_t spent_ = 0;
};

// Whether a term is a condition, or a choice whose options are all true or false.
bool IsTruthValue(const Term& term);

// "an array of 3" or "a 2 by 3 matrix".
std::string ShapeText(const std::vector<int>& shape);

}  // namespace natgrad::formula
