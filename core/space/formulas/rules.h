// The rules between a space's parameters, including the sum of each mixture.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/formula/formula.h"
#include "core/space/formulas/conditions.h"
#include "core/space/space.h"

namespace natgrad {

inline constexpr int kMaxRules = 1'000;
inline constexpr int kMaxRuleParts = 10'000;

// The value of RulePart::rule for the sum of a mixture.
inline constexpr int kMixtureSum = -1;

// One comparison that must hold. Its inputs are the numbers of a point, and none belongs to a
// manifold. It does not apply where it has no value because it needs an inactive variable. An
// equality that reads a continuous variable is linear.
struct RulePart {
  Comparison comparison;
  int rule = 0;  // An index into Rules::texts(), or kMixtureSum.
};

// Immutable, and safe for concurrent use.
class Rules {
 public:
  // Also refuses first guesses that break a rule. Errors name fields such as "rules[1]".
  static absl::StatusOr<Rules> Create(const Space& box, const Conditions& conditions,
                                      const std::vector<std::string>& texts,
                                      const NameLookup& lookup);

  // Whether there is neither a rule nor a mixture.
  bool empty() const { return texts_.empty() && parts_.empty(); }

  const std::vector<std::string>& texts() const { return texts_; }

  // The parts of the rules in their order, and then the mixtures' sums.
  const std::vector<RulePart>& parts() const { return parts_; }

  // Whether the point may be handed out. An inequality that reads a continuous variable must hold
  // exactly in floating point. Equalities, and comparisons of discrete variables alone, may be off
  // by floating-point error, so that 0.1 + 0.2 <= 0.3 holds on a decimal grid.
  bool Hold(const Point& point) const;

  // As Hold, for one of parts(). `inactive` is Conditions::InactiveVariables of the point.
  bool PartHolds(int part, const Point& point, const std::vector<bool>& inactive) const;

  // Returns the first rule that a point from outside breaks. An inequality may be off only by
  // floating-point error, and an equality also by the rounding that its numbers' digits suggest. It
  // ignores the mixtures' sums, which Space::Admit checks.
  std::optional<int> FirstBroken(const Point& point) const;

  // For a point that has a FirstBroken: the quoted rule, and by how much the point misses it.
  std::string DescribeBroken(const Point& point) const;

 private:
  absl::Status CheckFirstGuesses() const;
  const RulePart* FindBrokenPart(FormulaValues values) const;
  std::string DescribePart(const RulePart& broken, FormulaValues values) const;

  Space box_;
  Conditions conditions_;
  std::vector<std::string> texts_;
  std::vector<RulePart> parts_;
};

}  // namespace natgrad
