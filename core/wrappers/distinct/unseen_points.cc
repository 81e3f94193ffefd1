#include "core/wrappers/distinct/unseen_points.h"

#include <cmath>
#include <utility>

#include "core/allowed/mending.h"
#include "core/allowed/rule_group.h"
#include "core/space/formulas/conditions.h"
#include "core/support/archive.h"

namespace natgrad {
namespace {

// The length of the random walk, and the random draws that come before the sweep. They are not
// tuned: they bound the time spent on looking for a point that is better placed than the sweep's.
constexpr int kWalkSteps = 32;
constexpr int kDrawsBeforeSweep = 16;
// The random draws where there is no sweep, or it gives up. They miss a free thousandth of the
// space with the probability 0.999^4000, which is below 2%.
constexpr int kDrawsWithoutSweep = 4'000;

// The walk's steps along a continuous variable, as shares of its scale; not tuned. A step is
// doubled until it changes the value, so a rounded variable moves to about the next value of its
// grid.
constexpr double kFirstStep = 1e-2;
constexpr double kFirstRoundedStep = 1e-9;
constexpr double kLongestStep = 8;

}  // namespace

UnseenPoints::UnseenPoints(const Problem& problem, uint64_t seed)
    : space_(problem.space),
      grids_(problem.grids),
      allowed_(problem.allowed),
      point_count_((allowed_ ? allowed_->count() : space_.PointCount()).value_or(INT64_MAX)),
      random_(seed) {}

std::optional<Point> UnseenPoints::Find(const std::optional<Point>& near, IsTaken is_taken) {
  if (has_run_out()) return std::nullopt;
  if (near && !space_.flat_variables().empty()) {
    if (std::optional<Point> point = WalkFrom(*near, is_taken)) return point;
  }
  if (space_.discrete()) {
    if (std::optional<Point> point = Draw(kDrawsBeforeSweep, is_taken)) return point;
    if (std::optional<Point> point = Sweep(is_taken); point || has_run_out()) return point;
  }
  std::optional<Point> point = Draw(kDrawsWithoutSweep, is_taken);
  draws_failed_ = !point;
  return point;
}

std::optional<Point> UnseenPoints::WalkFrom(Point point, IsTaken is_taken) {
  std::optional<RuleGroup> whole_space;
  if (!space_.conditions().empty()) whole_space = RuleGroup::OfWholeSpace(space_);
  for (int step = 0; step < kWalkSteps; ++step) {
    if (whole_space) DrawInactiveVariables(*whole_space, point);
    ChangeOneVariable(point);
    if (allowed_) point = allowed_->Nearest(std::move(point), random_);
    if (!is_taken(point)) return point;
  }
  return std::nullopt;
}

std::optional<Point> UnseenPoints::Draw(int draws, IsTaken is_taken) {
  for (; draws > 0; --draws) {
    Point point = allowed_ ? allowed_->Sample(random_) : space_.Sample(random_);
    RoundToGrids(grids_, point);
    if (!is_taken(point)) return point;
  }
  return std::nullopt;
}

// A variable that the next step makes active would otherwise always have its canonical value.
void UnseenPoints::DrawInactiveVariables(const RuleGroup& whole_space, Point& point) {
  Point drawn = space_.Sample(random_);
  DrawMembers(whole_space, drawn, random_);  // Unlike the box's sample, this has even mixtures.
  const std::vector<bool> inactive = space_.conditions().InactiveVariables(point);
  for (size_t i = 0; i < point.size(); ++i) {
    if (inactive[i]) point[i] = drawn[i];
  }
}

void UnseenPoints::Release(std::optional<Point> point) {
  draws_failed_ = false;
  if (point && swept_ > 0) released_.push_back(*std::move(point));
}

void UnseenPoints::Transfer(Archive& archive) {
  archive(random_, point_count_, swept_, last_swept_, released_, draws_failed_);
  if (last_swept_ && !(allowed_ && allowed_->Contains(*last_swept_))) archive.Reject();
}

void UnseenPoints::ChangeOneVariable(Point& point) {
  const std::vector<int>& flat = space_.flat_variables();
  const int position = flat[random_.Below(flat.size())];
  const Variable& variable = space_.variable(position);
  double& value = point[position];
  value = variable.discrete() ? OtherLevel(variable, value) : NearbyValue(position, value);
}

// Returns the value of a random neighbouring level. All options of a choice are neighbours.
double UnseenPoints::OtherLevel(const Variable& variable, double value) {
  const int64_t last = variable.levels() - 1;
  int64_t level = variable.NearestLevel(value);
  if (variable.kind() == Variable::Kind::kUnordered) {
    level = (level + 1 + static_cast<int64_t>(random_.Below(last))) % variable.levels();
  } else {
    level += level == 0 || (level < last && random_.Below(2) == 0) ? 1 : -1;
  }
  return variable.Value(level);
}

// Returns a nearby value in a random direction, or `value` itself if a bound blocks that direction.
double UnseenPoints::NearbyValue(int position, double value) {
  const Variable& variable = space_.variable(position);
  const auto grid = grids_.find(position);
  const bool rounded = grid != grids_.end();
  double share = (rounded ? kFirstRoundedStep : kFirstStep) * random_.Uniform(0.5, 1);
  if (random_.Below(2) == 0) share = -share;
  while (std::abs(share) < kLongestStep) {
    const double step = share * variable.scale();
    double moved = variable.Nearest(variable.log() ? value * std::exp(step) : value + step);
    if (rounded) moved = grid->second.Nearest(moved);
    if (moved != value && std::isfinite(moved)) return moved;
    share *= 2;
  }
  return value;
}

std::optional<Point> UnseenPoints::Sweep(IsTaken is_taken) {
  while (!released_.empty()) {
    Point point = std::move(released_.back());
    released_.pop_back();
    if (!is_taken(point)) return point;
  }
  if (allowed_) return SweepAllowed(is_taken);
  while (swept_ < point_count_) {
    if (Point point = PointAt(swept_++); !is_taken(point)) return point;
  }
  return std::nullopt;
}

std::optional<Point> UnseenPoints::SweepAllowed(IsTaken is_taken) {
  const AllowedPoints::SweepEnd end = allowed_->Sweep(last_swept_, [&](const Point& point) {
    ++swept_;
    last_swept_ = point;
    return !is_taken(point);
  });
  if (end == AllowedPoints::SweepEnd::kStopped) return last_swept_;
  if (end == AllowedPoints::SweepEnd::kCompleted) point_count_ = swept_;
  return std::nullopt;
}

// The sweep's point number `index`, whose digits in mixed radix are the variables' levels.
Point UnseenPoints::PointAt(int64_t index) const {
  Point point;
  point.reserve(space_.size());
  for (const Variable& variable : space_.variables()) {
    point.push_back(variable.Value(index % variable.levels()));
    index /= variable.levels();
  }
  return point;
}

}  // namespace natgrad
