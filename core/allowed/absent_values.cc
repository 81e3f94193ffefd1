#include "core/allowed/absent_values.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "base/status_macros.h"
#include "core/allowed/allowed_points.h"
#include "core/formula/needed_input.h"
#include "core/space/formulas/conditions.h"
#include "core/space/formulas/derived_values.h"
#include "core/support/random.h"

namespace natgrad {
namespace {

// As many samples find 99% of the cases that fill 2% of the allowed points.
constexpr int kSamples = 256;
// Further points lie on bounds, where a condition such as `x > 0` fails. This number and the next
// were not tuned.
constexpr int kPointsOnBounds = 64;
// A value counts as absent whatever the metrics are if it is absent for so many draws of them.
constexpr int kDrawsOfMetrics = 64;

bool ReadsConditional(const Space& space, const Formula& formula) {
  return std::ranges::any_of(formula.inputs(), [&](int input) {
    return input < space.size() && space.conditions().IsConditional(space.ParameterOf(input));
  });
}

Point SampleOnBounds(const Space& space, const AllowedPoints& allowed, Random& random) {
  Point point = allowed.Sample(random);
  for (const int position : space.conditions().deciding_variables()) {
    const Variable& variable = space.variable(position);
    const double bound = random.Below(2) == 0 ? variable.lower() : variable.upper();
    if (std::isfinite(bound)) point[position] = variable.Nearest(bound);
  }
  return allowed.Nearest(std::move(point), random);
}

// `numbers` and `absent` hold a point, and have room for the metrics behind it.
std::optional<int> NeededInactiveVariable(const Space& space, const Formula& formula,
                                          std::vector<double>& numbers,
                                          const std::vector<bool>& absent, Random& random) {
  for (int draw = 0; draw < kDrawsOfMetrics; ++draw) {
    for (const int input : formula.inputs()) {
      if (input < space.size()) continue;
      const auto sign = static_cast<double>(random.Below(3)) - 1;
      numbers[input] = sign * std::pow(10.0, random.Uniform(-12, 12));
    }
    if (formula.Evaluate({numbers, &absent})) return std::nullopt;
  }
  return FindNeededInput(formula, {numbers, &absent}, [](int) { return true; });
}

}  // namespace

absl::StatusOr<std::map<std::string, int>> FindAbsentValues(const Space& space,
                                                            const RoundingGrids& grids,
                                                            const std::vector<std::string>& names) {
  std::vector<const DerivedValues::Entry*> suspects;
  for (const std::string& name : names) {
    const DerivedValues::Entry* entry = space.derived().Find(name);
    if (entry != nullptr && ReadsConditional(space, entry->formula)) suspects.push_back(entry);
  }
  std::map<std::string, int> found;
  if (suspects.empty()) return found;

  NATGRAD_ASSIGN_OR_RETURN(const AllowedPoints allowed,
                           AllowedPoints::Create(space, grids, /*seed=*/0));
  Random random(1);
  for (int i = 0; i < kSamples + kPointsOnBounds && !suspects.empty(); ++i) {
    Point numbers = i < kSamples ? allowed.Sample(random) : SampleOnBounds(space, allowed, random);
    std::vector<bool> absent = space.conditions().InactiveVariables(numbers);
    numbers.resize(numbers.size() + space.derived().metric_names().size());
    absent.resize(numbers.size());
    std::erase_if(suspects, [&](const DerivedValues::Entry* entry) {
      const std::optional<int> needed =
          NeededInactiveVariable(space, entry->formula, numbers, absent, random);
      if (needed) found[entry->name] = space.ParameterOf(*needed);
      return needed.has_value();
    });
  }
  return found;
}

}  // namespace natgrad
