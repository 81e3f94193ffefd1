#include "core/space/search_axes.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace natgrad {
namespace {

constexpr double kGreatest = std::numeric_limits<double>::max();

// No search gets this far, and sums and squares of such coordinates stay finite.
constexpr double kFarthest = 1e150;

// A discrete variable's interval is 4 long, and with a deviation of a third of that its levels are
// already about equally likely.
constexpr double kMaxDiscreteDeviation = 4.0 / 3;

// A variable has settled when its deviation is within this factor of the least allowed. A larger
// factor lets the continuous variables adapt their own step size sooner. No tuning of it is
// recorded.
constexpr double kSettledFactor = 1.3;

// Over a narrow range a log scale is linear, and logarithms would only lose digits.
bool NeedsLog(const Variable& variable) {
  return variable.log() && variable.upper() > 1.000001 * variable.lower();
}

// Returns the z that a standard normal number exceeds with the given probability, by bisection.
double NormalReach(double probability) {
  double reach = 0;
  for (int halvings = 0; halvings < 16; ++halvings) {
    const double trial = reach + std::ldexp(4, -halvings);
    if (std::erfc(trial / std::numbers::sqrt2) / 2 >= probability) reach = trial;
  }
  return reach;
}

}  // namespace

RealAxis::RealAxis(const Variable& variable)
    : log_(NeedsLog(variable)),
      lower_(std::max(variable.lower(), -kGreatest)),
      upper_(std::min(variable.upper(), kGreatest)),
      warped_lower_(Warp(variable.lower())),
      warped_upper_(Warp(variable.upper())) {
  const double range = warped_upper_ - warped_lower_;
  const double anchor = variable.initial()  ? Warp(*variable.initial())
                        : range < kInfinity ? warped_lower_ + range / 2
                                            : variable.Nearest(0);
  // A scale too small to change the start would freeze the variable.
  scale_ = std::max(variable.log() ? range / 4 : variable.scale(), 1e-14 * std::abs(anchor));
  scale_ = std::max(std::min(scale_, range / 2), std::numeric_limits<double>::denorm_min());
  const bool one_sided = !variable.initial() && range == kInfinity;
  origin_ = one_sided ? std::clamp(0.0, warped_lower_ + scale_, warped_upper_ - scale_) : anchor;

  const double width = range / scale_;
  // A tenth of the range, and no more than 0.4 first standard deviations. A longer parabola is
  // smoother but distorts more of the range. No tuning of it is recorded.
  bend_ = std::min(0.4, width / 10);
  lower_mirror_ = std::max((warped_lower_ - origin_) / scale_ - bend_ / 2, -kFarthest);
  upper_mirror_ = std::min((warped_upper_ - origin_) / scale_ + bend_ / 2, kFarthest);
  max_deviation_ = std::max(1.0, width / 3);
  if (variable.initial()) start_ = Coordinate(*variable.initial(), 0);
}

double RealAxis::Warp(double value) const { return log_ ? std::log(value) : value; }

double RealAxis::Mirror(double coordinate) const {
  if (coordinate >= lower_mirror_ && coordinate <= upper_mirror_) return coordinate;
  const double period = 2 * (upper_mirror_ - lower_mirror_);
  return coordinate < lower_mirror_
             ? lower_mirror_ + std::abs(std::remainder(lower_mirror_ - coordinate, period))
             : upper_mirror_ - std::abs(std::remainder(coordinate - upper_mirror_, period));
}

bool RealAxis::Reversed(double coordinate) const {
  const double beyond = std::max(lower_mirror_ - coordinate, coordinate - upper_mirror_);
  return beyond > 0 && std::remainder(beyond, 2 * (upper_mirror_ - lower_mirror_)) > 0;
}

double RealAxis::CurvedValue(double coordinate) const {
  coordinate = Mirror(coordinate);
  const double above = coordinate - lower_mirror_;
  const double below = upper_mirror_ - coordinate;
  const double warped = above < bend_   ? warped_lower_ + above * above / (2 * bend_) * scale_
                        : below < bend_ ? warped_upper_ - below * below / (2 * bend_) * scale_
                                        : origin_ + coordinate * scale_;
  if (warped <= warped_lower_) return lower_;
  if (warped >= warped_upper_) return upper_;
  return std::clamp(log_ ? std::exp(warped) : warped, lower_, upper_);
}

double RealAxis::Coordinate(double value, double near) const {
  const double warped = Warp(value);
  const double above = (warped - warped_lower_) / scale_;
  const double below = (warped_upper_ - warped) / scale_;
  const double inside =
      std::clamp(2 * above < bend_   ? lower_mirror_ + std::sqrt(2 * bend_ * above)
                 : 2 * below < bend_ ? upper_mirror_ - std::sqrt(2 * bend_ * below)
                                     : (warped - origin_) / scale_,
                 lower_mirror_, upper_mirror_);
  if (near >= lower_mirror_ && near <= upper_mirror_) return inside;
  const double period = 2 * (upper_mirror_ - lower_mirror_);
  const double mirrored = 2 * (near < lower_mirror_ ? lower_mirror_ : upper_mirror_) - inside;
  const double to_inside = std::remainder(inside - near, period);
  const double to_mirrored = std::remainder(mirrored - near, period);
  return near + (std::abs(to_inside) < std::abs(to_mirrored) ? to_inside : to_mirrored);
}

LevelAxis::LevelAxis(const Variable& variable, double escape)
    : variable_(variable), log_(NeedsLog(variable)), reach_(NormalReach(escape / 2)) {
  const double first = log_ ? std::log(variable.lower()) : 0;
  const double last = log_ ? std::log(variable.upper()) : variable.levels() - 1;
  origin_ = (first + last) / 2;
  scale_ = (last - first) / 4 * variable.levels() / (variable.levels() - 1);
}

int64_t LevelAxis::Level(double coordinate) const {
  const double warped = origin_ + scale_ * std::clamp(coordinate, -2.0, 2.0);
  if (log_) return variable_.NearestLevel(std::exp(warped));
  return std::clamp<int64_t>(std::llround(warped), 0, variable_.levels() - 1);
}

double LevelAxis::LevelCoordinate(int64_t level) const {
  return ((log_ ? std::log(variable_.Value(level)) : level) - origin_) / scale_;
}

// The least deviation puts the border to the next level reach_ deviations from a level's middle.
// Beyond the first or the last level, the mean is pulled back to within that distance of the
// border.
bool LevelAxis::Confine(double& mean, double& deviation) const {
  const int64_t last = variable_.levels() - 1;
  const int64_t level = Level(mean);
  const double here = LevelCoordinate(level);
  const double gap = std::max(here - LevelCoordinate(std::max<int64_t>(level - 1, 0)),
                              LevelCoordinate(std::min(level + 1, last)) - here);
  const double least = gap / (2 * reach_);
  // With two levels, the mean alone shows how sure the search is, so the deviation is capped by it
  // and need not wait for the step size to adapt.
  const double doubt = last == 1 ? std::max(0.0, 1 - std::abs(mean)) : 1;
  const double greatest = least + doubt * (kMaxDiscreteDeviation - least);
  deviation = std::max(std::min(deviation, greatest), least);
  const double margin = reach_ * deviation - gap / 2;
  if (level == 0) mean = std::max(mean, here - margin);
  if (level == last) mean = std::min(mean, here + margin);
  return deviation < kSettledFactor * least;
}

}  // namespace natgrad
