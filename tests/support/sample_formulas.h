// Names for formulas to use, and the promises that hold for every formula of them.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/formula/formula.h"
#include "core/support/random.h"

namespace natgrad::sample_formulas {

// The inputs. `x` has three, and `m` two rows of three.
inline constexpr int kA = 0, kB = 1, kC = 2, kX = 3, kM = 6, kOddName = 12;
// The inputs from here on are indices of three options, or two for `flag`.
inline constexpr int kSolver = 13, kBackup = 14, kMesh = 15, kLayers = 16, kDepth = 17, kFlag = 18;
inline constexpr int kInputCount = 19;

inline absl::StatusOr<std::variant<FormulaInput, Formula>> Lookup(std::string_view name) {
  using namespace std::string_literals;
  if (name == "a") return FormulaInput{kA};
  if (name == "b") return FormulaInput{kB};
  if (name == "c") return FormulaInput{kC};
  if (name == "x") return FormulaInput{kX, {3}};
  if (name == "m") return FormulaInput{kM, {2, 3}};
  if (name == "wall µm") return FormulaInput{kOddName};
  if (name == "solver") return FormulaInput{kSolver, {}, {"cg"s, "sor"s, "lu"s}};
  if (name == "backup") return FormulaInput{kBackup, {}, {"lu"s, "qr"s, "cg"s}};
  if (name == "mesh") return FormulaInput{kMesh, {}, {16.0, 32.0, 128.0}};
  if (name == "layers") return FormulaInput{kLayers, {}, {2.0, 4.0, 6.0}};
  if (name == "depth") return FormulaInput{kDepth, {}, {std::monostate(), 3.0, 5.0}};
  if (name == "flag") return FormulaInput{kFlag, {}, {true, false}};
  if (name == "area") return *Formula::Parse("a * b", Lookup);
  if (name == "small") return *Formula::Parse("area < 1", Lookup);
  return absl::InvalidArgumentError("is not a parameter");
}

// A point, and a box around it.
struct Inputs {
  std::vector<double> numbers;
  std::vector<Interval> box;
  std::vector<bool> absent;
};

// Half of the numbers are whole, so that ties, zeros and boundaries occur.
inline Inputs RandomInputs(Random& random) {
  Inputs inputs;
  for (int i = 0; i < kInputCount; ++i) {
    const int options = i == kFlag ? 2 : 3;
    const auto draw = [&]() -> double {
      if (i >= kSolver) return random.Below(options);
      const double number = random.Uniform(-3, 3);
      return random.Below(2) == 0 ? std::round(number) : number;
    };
    const double number = draw();
    const double other = random.Below(3) == 0 ? number : draw();
    inputs.numbers.push_back(number);
    inputs.box.push_back({std::min(number, other), std::max(number, other)});
    inputs.absent.push_back(random.Below(5) == 0);
  }
  return inputs;
}

inline bool Same(std::optional<double> a, std::optional<double> b) {
  return a == b || (a && b && std::isnan(*a) && std::isnan(*b));
}

inline bool AnyFails(const std::vector<Comparison>& comparisons, FormulaValues values) {
  return std::ranges::any_of(comparisons, [&](const Comparison& comparison) {
    const std::optional<double> excess = comparison.excess.Evaluate(values);
    if (!excess) return false;
    if (comparison.relation == Comparison::Relation::kEqual) return *excess != 0;
    return comparison.relation == Comparison::Relation::kBelow ? !(*excess < 0) : !(*excess <= 0);
  });
}

// Returns the first promise that `formula` breaks at `inputs`, or an empty text.
inline std::string BrokenPromise(const Formula& formula, const Inputs& inputs) {
  const FormulaValues all{inputs.numbers};
  const FormulaValues some{inputs.numbers, &inputs.absent};
  const double value = *formula.Evaluate(all);

  const std::optional<double> partial = formula.Evaluate(some);
  if (partial && !Same(partial, value)) return "an input that is not needed changes the value";
  if (!Same(formula.Negated().Evaluate(all), -value)) return "Negated has another magnitude";

  std::vector<double> slopes;
  if (!Same(formula.Differentiate(some, slopes), partial)) return "Differentiate has another value";
  formula.Differentiate(all, slopes);
  if (const auto linear = formula.Linear(); linear && linear->factors != slopes) {
    return "the linear form has other slopes";
  }

  const Interval range = formula.Range(inputs.box);
  if (!(range.lower <= range.upper) || value < range.lower || value > range.upper) {
    return "the range lacks the value";
  }

  const std::vector<Formula> pieces = formula.Pieces(6);
  if (pieces.empty() || pieces.size() > 6) return "the number of pieces is out of bounds";
  bool is_a_piece = false;
  for (const Formula& piece : pieces) {
    is_a_piece |= Same(piece.Evaluate(all), value);
    if (*piece.Evaluate(all) > value) return "a piece is greater than the value";
  }
  if (!is_a_piece && !std::isnan(value)) return "no piece has the value";

  if (!formula.is_condition()) return "";
  if (value != 0 && value != 1) return "a condition is neither 0 nor 1";
  const std::vector<Comparison> comparisons = formula.Comparisons();
  for (const FormulaValues values : {all, some}) {
    if (formula.Evaluate(values) == 0.0 && !AnyFails(comparisons, values)) {
      return "the comparisons hold where the condition does not";
    }
  }
  // An excess of `and` may change with an absent operand, though its sign does not.
  const Inputs complete{inputs.numbers, inputs.box, std::vector<bool>(kInputCount)};
  for (const Comparison& comparison : comparisons) {
    if (std::string broken = BrokenPromise(comparison.excess, complete); !broken.empty()) {
      return "in a comparison, " + broken;
    }
  }
  return "";
}

}  // namespace natgrad::sample_formulas
