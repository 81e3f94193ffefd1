#include "core/design/grid_points.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "absl/strings/str_format.h"
#include "core/allowed/enumeration.h"
#include "core/space/formulas/conditions.h"
#include "core/space/formulas/rules.h"

namespace natgrad {
namespace {

// These limits bound the time and the memory of listing a grid.
constexpr int64_t kMaxGridCombinations = 250'000;
constexpr int64_t kMaxGridNumbers = 10'000'000;           // In all combinations together.
constexpr int64_t kMaxGridValues = 1'000'000;             // On all axes together.
constexpr int64_t kMaxGridEnumerationWork = 100'000'000;  // In the unit of RuleGroup::cost.

// The floating-point error that computing a level can have, relative to the numbers involved.
constexpr double kLevelResidue = 4e-15;

// Returns a short decimal within `error` of `value`, such as 0.3 for 0.30000000000000004, if there
// is one.
double ShortDecimal(double value, double error) {
  if (std::abs(value) <= error) return 0;
  const double decimal = std::strtod(absl::StrFormat("%.12g", value).c_str(), nullptr);
  return std::abs(decimal - value) <= error ? decimal : value;
}

// Returns the value that lies `fraction` of the way from the lower bound to the upper one.
double ValueBetweenBounds(const Variable& variable, double fraction) {
  if (fraction == 0 || fraction == 1) return fraction == 0 ? variable.lower() : variable.upper();
  const double from = variable.log() ? std::log(variable.lower()) : variable.lower();
  const double to = variable.log() ? std::log(variable.upper()) : variable.upper();
  const double between = std::lerp(from, to, fraction);
  const double error = kLevelResidue * std::max(std::abs(from), std::abs(to));
  if (!variable.log()) return variable.Nearest(ShortDecimal(between, error));
  const double value = std::exp(between);
  return variable.Nearest(ShortDecimal(value, value * (error + kLevelResidue)));
}

// Returns the rising values of a variable, or nothing if there are too many.
std::optional<std::vector<double>> LevelsOf(const Problem& problem, int position, GridShape shape) {
  const Variable& variable = problem.space.variable(position);
  std::vector<double> values;
  const bool thinned = shape.thins && variable.kind() == Variable::Kind::kOrdered &&
                       variable.levels() > shape.levels;
  if (variable.discrete() && !thinned) {
    if (variable.levels() > kMaxGridCombinations) return std::nullopt;
    for (int64_t level = 0; level < variable.levels(); ++level) {
      values.push_back(variable.Value(level));
    }
    return values;
  }
  const auto rounding = problem.grids.find(position);
  for (int level = 0; level < shape.levels; ++level) {
    const double value = ValueBetweenBounds(variable, level / (shape.levels - 1.0));
    values.push_back(rounding != problem.grids.end() ? rounding->second.Nearest(value) : value);
  }
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

// Returns the values of one of a mixture's shares: its lower bound plus a whole number of steps.
// All steps together are what the lower bounds leave of 1.
std::vector<double> LevelsOfShare(const Variable& share, double all_steps, int levels) {
  std::vector<double> values = {share.lower()};
  for (int level = 1; level < levels && !share.fixed(); ++level) {
    const double value = share.lower() + all_steps * level / (levels - 1);
    if (value > share.upper() + kLevelResidue) break;
    values.push_back(share.Nearest(ShortDecimal(value, kLevelResidue * value)));
  }
  return values;
}

// One variable of the grid, and the level at which it stands.
struct GridAxis {
  int position = 0;
  std::vector<double> values = {};
  // For a share: the steps that it and the later shares must take, and the most that the later ones
  // can. Only the first share's `steps_left` is fixed; the others follow from the share before.
  bool is_share = false;
  bool follows_share = false;
  int64_t steps_left = 0;
  int64_t later_steps = 0;
  int64_t level = 0;
  int64_t last_level = 0;
};

// Counts through the combinations like an odometer. The axes are in the parameters' order of
// dependence, so the earlier ones decide whether a later one is active.
class GridOdometer {
 public:
  GridOdometer(const Space& space, std::vector<GridAxis> axes)
      : space_(space), axes_(std::move(axes)), point_(space.size()) {
    ResetFrom(0);
  }

  const Point& point() const { return point_; }

  // Moves to the next combination. Returns false if there is none.
  bool Advance() {
    for (size_t end = axes_.size(); end > 0; --end) {
      GridAxis& axis = axes_[end - 1];
      if (axis.level == axis.last_level) continue;
      point_[axis.position] = axis.values[++axis.level];
      ResetFrom(end);
      return true;
    }
    return false;
  }

 private:
  // Puts the axes from `first` on at their first level.
  void ResetFrom(size_t first) {
    const Conditions& conditions = space_.conditions();
    bool active = true;
    int parameter = -1;
    for (size_t i = first; i < axes_.size(); ++i) {
      GridAxis& axis = axes_[i];
      const int owner = space_.ParameterOf(axis.position);
      if (std::exchange(parameter, owner) != owner) {
        active = !conditions.IsConditional(owner) ||
                 !conditions.InactiveVariables(point_)[axis.position];
      }
      axis.level = 0;
      axis.last_level = active ? std::ssize(axis.values) - 1 : 0;
      if (active && axis.is_share) LimitToStepsLeft(i);
      point_[axis.position] =
          active ? axis.values[axis.level] : conditions.canonical_values()[axis.position];
    }
  }

  void LimitToStepsLeft(size_t share) {
    GridAxis& axis = axes_[share];
    if (axis.follows_share) axis.steps_left = axes_[share - 1].steps_left - axes_[share - 1].level;
    axis.level = std::max<int64_t>(axis.steps_left - axis.later_steps, 0);
    axis.last_level = std::min(axis.last_level, axis.steps_left);
  }

  const Space& space_;
  std::vector<GridAxis> axes_;
  Point point_;
};

std::vector<GridAxis> AxesOfMixture(const Space& space, int parameter, int levels) {
  const int first = space.offset(parameter);
  const auto shares = std::span(space.variables()).subspan(first, space.width(parameter));
  long double all_steps = 1;
  for (const Variable& share : shares) all_steps -= share.lower();
  const bool fixed = std::ranges::all_of(shares, &Variable::fixed);
  std::vector<GridAxis> axes(shares.size());
  int64_t later_steps = 0;
  for (int i = static_cast<int>(shares.size()) - 1; i >= 0; --i) {
    axes[i] = {.position = first + i,
               .values = LevelsOfShare(shares[i], static_cast<double>(all_steps), levels),
               .is_share = true,
               .follows_share = i > 0,
               .steps_left = fixed ? 0 : levels - 1,
               .later_steps = later_steps};
    later_steps += std::ssize(axes[i].values) - 1;
  }
  return axes;
}

std::vector<int> ParametersInOrderOfDependence(const Space& space) {
  std::vector<int> order;
  for (int i = 0; i < std::ssize(space.parameters()); ++i) {
    if (!space.conditions().IsConditional(i)) order.push_back(i);
  }
  const std::vector<int>& conditional = space.conditions().conditional_parameters();
  order.insert(order.end(), conditional.begin(), conditional.end());
  return order;
}

// Returns nothing if the axes alone have too many values.
std::optional<std::vector<GridAxis>> AxesOfGrid(const Problem& problem, GridShape shape) {
  const Space& space = problem.space;
  std::vector<GridAxis> axes;
  int64_t numbers = 0;
  for (const int parameter : ParametersInOrderOfDependence(space)) {
    if (std::holds_alternative<Mixture>(space.parameters()[parameter].kind)) {
      numbers += int64_t{space.width(parameter)} * shape.levels;
      if (numbers > kMaxGridValues) return std::nullopt;
      std::ranges::move(AxesOfMixture(space, parameter, shape.levels), std::back_inserter(axes));
      continue;
    }
    for (int i = space.offset(parameter); i < space.offset(parameter + 1); ++i) {
      std::optional<std::vector<double>> values = LevelsOf(problem, i, shape);
      if (!values) return std::nullopt;
      numbers += std::ssize(*values);
      if (numbers > kMaxGridValues) return std::nullopt;
      axes.push_back({.position = i, .values = *std::move(values)});
    }
  }
  return axes;
}

// A lower bound on the number of combinations, which spares listing a grid that is far too large.
double LeastCombinations(const Space& space, const std::vector<GridAxis>& axes) {
  double product = 1;
  for (const GridAxis& axis : axes) {
    if (axis.is_share || space.conditions().IsConditional(space.ParameterOf(axis.position)))
      continue;
    product *= static_cast<double>(axis.values.size());
  }
  return product;
}

// Goes through every combination. Returns nothing if they, or the allowed ones, are too many.
std::optional<std::vector<Point>> AllowedCombinations(const Space& space,
                                                      std::vector<GridAxis> axes,
                                                      int64_t max_points) {
  int64_t combinations_left = MaxGridCombinations(space);
  if (LeastCombinations(space, axes) > combinations_left) return std::nullopt;
  // A mixture whose bounds hold no point of the lattice has no first combination.
  const auto lacks_steps = [](const GridAxis& axis) {
    return axis.is_share && !axis.follows_share &&
           std::ssize(axis.values) - 1 + axis.later_steps < axis.steps_left;
  };
  if (std::ranges::any_of(axes, lacks_steps)) return std::vector<Point>();
  GridOdometer odometer(space, std::move(axes));
  std::vector<Point> points;
  for (bool more = true; more; more = odometer.Advance()) {
    if (combinations_left-- == 0) return std::nullopt;
    if (space.rules().FirstBroken(odometer.point())) continue;
    if (std::ssize(points) == max_points) return std::nullopt;
    points.push_back(odometer.point());
  }
  return points;
}

bool LiesOnAxes(const Space& space, const std::vector<GridAxis>& axes, const Point& point) {
  const std::vector<bool> inactive = space.conditions().InactiveVariables(point);
  return std::ranges::all_of(axes, [&](const GridAxis& axis) {
    return inactive[axis.position] || std::ranges::binary_search(axis.values, point[axis.position]);
  });
}

// Goes through the allowed points of a discrete space, which rules can make far fewer than its
// combinations. Returns nothing if they, or those on the axes, are too many.
std::optional<std::vector<Point>> AllowedPointsOnAxes(const Problem& problem,
                                                      const std::vector<GridAxis>& axes,
                                                      int64_t max_points) {
  const Space& space = problem.space;
  int64_t allowed_left = MaxGridCombinations(space);
  if (problem.allowed->count().value_or(0) > allowed_left) return std::nullopt;
  const RuleGroup whole_space = RuleGroup::OfWholeSpace(space);
  Enumeration enumeration(whole_space, problem.allowed->center());
  std::vector<Point> points;
  for (int64_t work = kMaxGridEnumerationWork;;) {
    const Enumeration::Status status = enumeration.Next(work);
    if (status == Enumeration::Status::kEnded) return points;
    if (status == Enumeration::Status::kOutOfWork || allowed_left-- == 0) return std::nullopt;
    if (!LiesOnAxes(space, axes, enumeration.point())) continue;
    if (std::ssize(points) == max_points) return std::nullopt;
    points.push_back(enumeration.point());
  }
}

}  // namespace

int64_t MaxGridCombinations(const Space& space) {
  return std::min(kMaxGridCombinations, kMaxGridNumbers / space.size());
}

std::optional<std::vector<Point>> GridPoints(const Problem& problem, GridShape shape,
                                             int64_t max_points) {
  const Space& space = problem.space;
  const std::optional<std::vector<GridAxis>> axes = AxesOfGrid(problem, shape);
  if (!axes) return std::nullopt;
  std::optional<std::vector<Point>> points = AllowedCombinations(space, *axes, max_points);
  if (points || !space.discrete() || !problem.allowed || space.rules().empty()) return points;
  return AllowedPointsOnAxes(problem, *axes, max_points);
}

}  // namespace natgrad
