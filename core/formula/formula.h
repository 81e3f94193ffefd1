// The one language of rules, conditions and derived values. docs/reference/formulas.md describes
// it.
//
// A formula reads numbered inputs. Whoever parses it says which inputs each name stands for. An
// input may be "absent", as an inactive parameter is. A formula that needs an absent input has no
// value, but `and`, `or` and `if` need only the operands that decide them.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "core/formula/option_label.h"

namespace natgrad {

struct Comparison;
struct FormulaInput;
class Formula;

// Says what a name stands for: inputs, or another formula, which then takes the name's place. An
// error's message is the cause, such as "is not a parameter".
using NameLookup =
    std::function<absl::StatusOr<std::variant<FormulaInput, Formula>>(std::string_view name)>;

// The inputs behind a name.
struct FormulaInput {
  int first = 0;
  // Empty for one number. Otherwise the length of a vector, or the rows and columns of a matrix.
  std::vector<int> shape = {};
  // Set for a choice or an ordinal, whose input is an index into these.
  std::vector<OptionLabel> options = {};
};

// The values of all inputs.
struct FormulaValues {
  std::span<const double> numbers;
  // One flag for each number, or null if none is absent.
  const std::vector<bool>* absent = nullptr;
};

struct Interval {
  double lower = 0;
  double upper = 0;
};

// The constant, plus the sum of each factor times the corresponding one of Formula::inputs().
struct LinearForm {
  double constant = 0;
  std::vector<double> factors;
};

// A parsed formula. Immutable, cheap to copy, and safe for concurrent use.
class Formula {
 public:
  // An error names no field. Its message gives the position and the cause.
  static absl::StatusOr<Formula> Parse(std::string_view text, const NameLookup& lookup);

  // The names that `text` uses, each once and in order of appearance.
  static absl::StatusOr<std::vector<std::string>> NamesIn(std::string_view text);

  // Whether the formula is true or false, which are the values 1 and 0, rather than a number.
  bool is_condition() const;

  // The inputs that the formula may read, in rising order.
  const std::vector<int>& inputs() const;

  // The number of operations, to which its memory and the time of an evaluation are proportional.
  int size() const;

  // Returns nothing if an input that it needs is absent. The value may be NaN or infinite. A
  // comparison with NaN is false.
  std::optional<double> Evaluate(FormulaValues values) const;

  // As Evaluate, and sets `slopes` to the derivative with respect to each of inputs(). Where the
  // formula has a kink or a jump, they are those of the branch that gives the value.
  std::optional<double> Differentiate(FormulaValues values, std::vector<double>& slopes) const;

  // Returns an interval that contains every value while each input lies in its own interval. Like
  // FormulaValues, `inputs` has an entry for every input, not only for those that the formula
  // reads.
  Interval Range(std::span<const Interval> inputs) const;

  // Returns nothing unless the formula is linear in its inputs.
  std::optional<LinearForm> Linear() const;

  Formula Negated() const;

  // Returns formulas whose greatest value is this formula's, with as few kinks as the limit on
  // their number allows. `max(a, b) - min(c, d)` gives a - c, a - d, b - c and b - d, and `abs(a)`
  // gives a and -a. A formula without such a kink is its own only piece. A piece may have a value
  // where this formula lacks an input.
  std::vector<Formula> Pieces(int limit) const;

  // For a condition: comparisons that all hold where it does. `a <= 1 and max(b, c) < 2` gives
  // three. An `or` becomes one comparison, with the least of its operands' excesses. Where
  // inputs are absent, the condition is false just if a comparison that has a value fails. A NaN or
  // an infinity inside a condition that holds may make a comparison fail, but never the reverse.
  std::vector<Comparison> Comparisons() const;

 private:
  struct Program;

  explicit Formula(std::shared_ptr<const Program> program) : program_(std::move(program)) {}

  std::shared_ptr<const Program> program_;
};

// A part of a condition, as a number that is compared with zero.
struct Comparison {
  enum class Relation : uint8_t { kAtMost, kBelow, kEqual };

  // For `a + b <= 3` this is a + b - 3. A part without a measure of nearness, such as equality with
  // an option, has 0 where it holds and 1 elsewhere, with the relation kAtMost.
  Formula excess;
  Relation relation = Relation::kAtMost;
};

}  // namespace natgrad
