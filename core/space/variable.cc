#include "core/space/variable.h"

#include <algorithm>
#include <cmath>
#include <unsupported/Eigen/SpecialFunctions>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "core/support/random.h"

namespace natgrad {
namespace {

// Bounds are loose if the range is this many times the first guess's magnitude. The factor is a
// heuristic, and no tuning of it is recorded. A smaller one would trust more guesses, and explore
// their ranges less.
constexpr double kLooseRange = 500;

// How far from `value` a number may be and still mean it, on a grid with this step.
double GridTolerance(double value, double step) {
  return std::min(std::max(1e-9 * step, 1e-15 * std::abs(value)), step / 4);
}

}  // namespace

Variable Variable::Continuous(double lower, double upper, bool log, std::optional<double> scale) {
  if (lower == upper) return Listed({lower}, log);
  Variable variable(Kind::kContinuous, lower, upper, log);
  variable.scale_ = scale;
  return variable;
}

Variable Variable::Stepped(double lower, double upper, double step, bool log) {
  const DecimalGrid grid(lower, step);
  const double tolerance = GridTolerance(upper, step);
  auto last = static_cast<int64_t>((upper - lower) / step);
  while (grid[last + 1] - upper <= tolerance && grid[last] < upper) ++last;
  while (grid[last] - upper > tolerance) --last;
  // Three steps of 1 / 3 end at 1.
  const bool reaches_upper = last > 0 && upper - grid[last] <= tolerance;
  Variable variable(Kind::kOrdered, grid[0], reaches_upper ? upper + 0.0 : grid[last], log);
  variable.levels_ = last + 1;
  variable.grid_ = grid;
  return variable;
}

Variable Variable::Listed(std::vector<double> values, bool log) {
  for (double& value : values) value += 0.0;  // Minus zero becomes zero.
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
  Variable variable(Kind::kOrdered, values.front(), values.back(), log);
  variable.levels_ = std::ssize(values);
  variable.list_ = std::make_shared<const std::vector<double>>(std::move(values));
  return variable;
}

Variable Variable::Unordered(int options) {
  Variable variable = Stepped(0, options - 1, 1);
  variable.kind_ = Kind::kUnordered;
  return variable;
}

// A guess of zero has no magnitude, and counts as 1.
double Variable::GuessMagnitude() const {
  const double magnitude = std::abs(initial_.value_or(0));
  return magnitude > 0 ? magnitude : 1;
}

bool Variable::has_loose_bounds() const {
  const double range = upper_ - lower_;
  if (discrete() || log_ || scale_ || !initial_ || !std::isfinite(range)) return false;
  // In a modest range around zero, a guess such as 0.001 is merely close to the middle.
  const bool modest_around_zero = lower_ < 0 && upper_ > 0 && range <= kLooseRange;
  return !modest_around_zero && range > kLooseRange * GuessMagnitude();
}

double Variable::scale() const {
  if (scale_) return *scale_;
  if (has_loose_bounds()) return GuessMagnitude();
  const double range = log_ ? std::log(upper_) - std::log(lower_) : upper_ - lower_;
  return std::isfinite(range) ? range / 4 : 1;
}

double Variable::Value(int64_t level) const {
  if (list_) return (*list_)[level];
  return level == levels_ - 1 ? upper_ : (*grid_)[level];
}

// Returns the last level at or below a value that is strictly inside the bounds. Rounding may make
// it one off where `value` is itself a level.
int64_t Variable::LevelBelow(double value) const {
  if (list_) return std::upper_bound(list_->begin(), list_->end(), value) - list_->begin() - 1;
  // The difference of two whole numbers can need 54 bits.
  const long double steps = (static_cast<long double>(value) - lower_) / grid_->step();
  return std::min(static_cast<int64_t>(steps), levels_ - 2);
}

int64_t Variable::NearestLevel(double value) const {
  if (!(value > lower_)) return 0;
  if (value >= upper_) return levels_ - 1;
  const int64_t level = LevelBelow(value);
  const double below = Value(level);
  const double above = Value(level + 1);
  if (value == above) return level + 1;
  const bool nearer_above = log_ ? above / value < value / below : above - value < value - below;
  return nearer_above ? level + 1 : level;
}

double Variable::Nearest(double value) const {
  return discrete() ? Value(NearestLevel(value)) : std::clamp(value, lower_, upper_) + 0.0;
}

// The logarithms between which samples are uniform. A discrete variable's range is widened by half
// a gap at each end, so that the end levels are not half as likely as their neighbours.
std::pair<double, double> Variable::LogRange() const {
  if (!discrete()) return {std::log(lower_), std::log(upper_)};
  return {1.5 * std::log(lower_) - 0.5 * std::log(Value(1)),
          1.5 * std::log(upper_) - 0.5 * std::log(Value(levels_ - 2))};
}

double Variable::SampleLevel(Random& random) const {
  if (!log_ || list_ || fixed()) return Value(static_cast<int64_t>(random.Below(levels_)));
  const auto [from, to] = LogRange();
  return Nearest(std::exp(random.Uniform(from, to)));
}

double Variable::Sample(Random& random) const {
  if (discrete()) return SampleLevel(random);
  if (log_) return Nearest(std::exp(random.Uniform(std::log(lower_), std::log(upper_))));
  if (std::isfinite(upper_ - lower_)) return Nearest(random.Uniform(lower_, upper_));
  return Mirrored(initial_.value_or(Nearest(0)) + scale() * random.Normal());
}

double Variable::FromUnit(double unit) const {
  if (discrete() && (!log_ || list_ || fixed())) {
    return Value(std::min(static_cast<int64_t>(unit * static_cast<double>(levels_)), levels_ - 1));
  }
  if (log_) {
    const auto [from, to] = LogRange();
    return Nearest(std::exp(std::lerp(from, to, unit)));
  }
  if (std::isfinite(upper_ - lower_)) return Nearest(std::lerp(lower_, upper_, unit));
  return Mirrored(initial_.value_or(Nearest(0)) + scale() * Eigen::numext::ndtri(unit));
}

double Variable::SampleAroundGuess(double reach, Random& random) const {
  const double deviation = std::pow(scale(), 1 - reach) * std::pow((upper_ - lower_) / 4, reach);
  return Nearest(Mirrored(initial_.value_or(0) + deviation * random.Normal()));
}

// Reflects a value at the bound that it crosses, if any.
double Variable::Mirrored(double value) const { return 2 * Nearest(value) - value; }

absl::StatusOr<double> Variable::Admit(double value) const {
  const auto refuse = [&](const auto&... cause) {
    return absl::InvalidArgumentError(absl::StrCat(NumberText(value), cause...));
  };
  if (!std::isfinite(value)) return refuse(" is not a finite number");
  const double nearest = Nearest(value);
  const double tolerance =
      grid_ ? GridTolerance(nearest, grid_->step()) : 1e-12 * std::abs(nearest);
  if (std::abs(value - nearest) <= tolerance) return nearest;
  if (value < lower_) return refuse(" is below the least value, ", NumberText(lower_));
  if (value > upper_) return refuse(" is above the greatest value, ", NumberText(upper_));
  return refuse(" is not an allowed value; the nearest is ", NumberText(nearest));
}

}  // namespace natgrad
