#include "core/calibration/fit_sample.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "core/support/random.h"

namespace natgrad {
namespace {

// A longer list of residuals is summed into this many numbers with random signs, a CountSketch.
// That changes a length by 1 / sqrt(2 * kSketchSize), or 0.8%, and bounds the memory.
constexpr size_t kSketchSize = 8'192;

// The sizes of a sample are heuristics. The cost of an estimate grows with the cube of the number
// of neighbours. Choose returns more candidates than fit, since Add ignores some.
constexpr size_t kUsualNeighbours = 120;
constexpr size_t kNeighboursPerAxis = 5;
constexpr size_t kCandidatesPerNeighbour = 3;

// A step shorter than this, in units of the axes, that leaves most residuals exactly as they were
// is taken to be below the simulator's resolution. Such a point would wrongly suggest that there is
// neither noise nor slope. The value is a heuristic.
constexpr double kShortStep = 0.01;

double LengthOf(std::span<const double> numbers) {
  return std::sqrt(std::inner_product(numbers.begin(), numbers.end(), numbers.begin(), 0.0));
}

}  // namespace

FitSample::FitSample(Space space, Point best, std::span<const double> residuals)
    : space_(std::move(space)),
      best_(std::move(best)),
      residuals_(residuals.begin(), residuals.end()),
      misfit_(LengthOf(residuals)) {
  for (const int position : space_.free_variables()) {
    const Variable& variable = space_.variable(position);
    if (variable.discrete() || !std::ranges::binary_search(space_.flat_variables(), position)) {
      held_.push_back(position);
      continue;
    }
    const double unit = variable.scale() * (variable.log() ? best_[position] : 1);
    axes_.push_back({.position = position,
                     .lower = Coordinate(position, variable.lower()),
                     .upper = Coordinate(position, variable.upper()),
                     .unit = unit,
                     .magnitude = std::abs(best_[position]) / unit});
  }
}

size_t FitSample::capacity() const {
  return std::max(kUsualNeighbours, kNeighboursPerAxis * axes_.size());
}

double FitSample::Coordinate(int position, double value) const {
  const Variable& variable = space_.variable(position);
  const double best = best_[position];
  return (variable.log() ? std::log(value / best) : value - best) / variable.scale();
}

std::vector<double> FitSample::OffsetOf(const Point& point) const {
  std::vector<double> offset;
  offset.reserve(axes_.size());
  for (const FitAxis& axis : axes_)
    offset.push_back(Coordinate(axis.position, point[axis.position]));
  return offset;
}

std::optional<double> FitSample::DistanceTo(const Point& point) const {
  if (std::ranges::any_of(held_, [&](int i) { return point[i] != best_[i]; })) return std::nullopt;
  const double distance = LengthOf(OffsetOf(point));
  return std::isfinite(distance) ? std::optional(distance) : std::nullopt;
}

std::vector<size_t> FitSample::Choose(std::span<const double> distances) const {
  // A scale spans a factor of two.
  std::map<int, std::vector<size_t>> by_scale;
  for (size_t i = 0; i < distances.size(); ++i) {
    by_scale[std::ilogb(std::max(distances[i], 1e-12))].push_back(i);
  }
  // Each scale is shuffled, since consecutive trials tend to lie along one line.
  Random random(0);
  for (auto& [scale, members] : by_scale) random.Shuffle(members);

  const size_t wanted = std::min(distances.size(), kCandidatesPerNeighbour * capacity());
  std::vector<size_t> chosen;
  for (size_t round = 0; chosen.size() < wanted; ++round) {
    for (const auto& [scale, members] : by_scale) {
      if (round < members.size() && chosen.size() < wanted) chosen.push_back(members[round]);
    }
  }
  return chosen;
}

void FitSample::Add(const Point& point, std::span<const double> residuals) {
  std::vector<double> offset = OffsetOf(point);
  const int64_t unchanged =
      std::inner_product(residuals.begin(), residuals.end(), residuals_.begin(), int64_t{0},
                         std::plus(), std::equal_to());
  if (2 * unchanged > residual_count() && LengthOf(offset) < kShortStep) return;

  // The part along the best fit's residuals is kept exactly. It tells whether the fit has
  // converged, for which even the small error of a sketch is too large.
  const double inverse_misfit = misfit_ > 0 ? 1 / misfit_ : 0;
  double along = 0;
  for (size_t i = 0; i < residuals_.size(); ++i) {
    along += (residuals[i] - residuals_[i]) * residuals_[i] * inverse_misfit;
  }
  std::vector<double> change(1 + std::min(residuals_.size(), kSketchSize));
  change[0] = along;
  Random signs(0);  // The same for every neighbour.
  for (size_t i = 0; i < residuals_.size(); ++i) {
    const double across = residuals[i] - residuals_[i] - along * residuals_[i] * inverse_misfit;
    change[1 + i % kSketchSize] += signs.Below(2) == 0 ? across : -across;
  }
  neighbours_.push_back({std::move(offset), std::move(change)});
}

}  // namespace natgrad
