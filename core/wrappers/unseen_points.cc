#include "core/wrappers/unseen_points.h"

#include <utility>

#include "core/archive.h"

namespace natgrad {
namespace {

constexpr int kWalkSteps = 32;
constexpr int kUniformDraws = 16;

}  // namespace

UnseenPoints::UnseenPoints(Space space, uint64_t seed)
    : space_(std::move(space)),
      point_count_(space_.PointCount().value_or(INT64_MAX)),
      random_(seed) {}

std::optional<Point> UnseenPoints::Find(const std::optional<Point>& near, IsTaken is_taken) {
  if (spent()) return std::nullopt;
  if (near && !space_.free_variables().empty()) {
    Point point = *near;
    for (int step = 0; step < kWalkSteps; ++step) {
      StepAside(point);
      if (!is_taken(point)) return point;
    }
  }
  for (int draw = 0; draw < kUniformDraws; ++draw) {
    if (Point point = space_.Sample(random_); !is_taken(point)) return point;
  }
  return Sweep(is_taken);
}

void UnseenPoints::Release(Point point) {
  if (swept_ > 0) released_.push_back(std::move(point));
}

void UnseenPoints::Transfer(Archive& archive) { archive(random_, swept_, released_); }

// Moves one variable to a neighbouring level. All levels of a choice are neighbours.
void UnseenPoints::StepAside(Point& point) {
  const std::vector<int>& free = space_.free_variables();
  const int position = free[random_.Below(free.size())];
  const Variable& variable = space_.variable(position);
  const int64_t last = variable.levels() - 1;
  int64_t level = variable.NearestLevel(point[position]);
  if (variable.kind() == Variable::Kind::kUnordered) {
    level = (level + 1 + static_cast<int64_t>(random_.Below(last))) % variable.levels();
  } else {
    level += level == 0 || (level < last && random_.Below(2) == 0) ? 1 : -1;
  }
  point[position] = variable.Value(level);
}

std::optional<Point> UnseenPoints::Sweep(IsTaken is_taken) {
  while (!released_.empty()) {
    Point point = std::move(released_.back());
    released_.pop_back();
    if (!is_taken(point)) return point;
  }
  while (swept_ < point_count_) {
    if (Point point = PointAt(swept_++); !is_taken(point)) return point;
  }
  return std::nullopt;
}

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
