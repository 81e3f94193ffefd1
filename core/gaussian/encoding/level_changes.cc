#include "core/gaussian/encoding/level_changes.h"

#include "core/space/formulas/conditions.h"

namespace natgrad {
namespace {

// Bounds the evaluations of one sweep, and the saved state. The value is not tuned.
constexpr int kMaxChanges = 1000;

}  // namespace

void LevelChanges::List(const Space& space, int few_levels, Random& random) {
  for (const int index : space.free_variables()) {
    const Variable& variable = space.variable(index);
    if (!variable.discrete()) continue;
    if (variable.kind() == Variable::Kind::kOrdered && variable.levels() > few_levels) {
      changes_.insert(changes_.end(), {{index, -1}, {index, 1}});
      continue;
    }
    for (int levels = 1; levels < variable.levels(); ++levels) {
      changes_.push_back({index, levels, /*wraps=*/true});
    }
  }
  random.Shuffle(changes_);
  if (changes_.size() > kMaxChanges) changes_.resize(kMaxChanges);
  changes_.shrink_to_fit();
  BeginRound();
}

std::optional<Assignment> LevelChanges::Next(const Space& space, const Point& point) {
  const std::vector<bool> inactive = space.conditions().InactiveVariables(point);
  while (left_ > 0) {
    --left_;
    const Change& change = changes_[taken_++ % changes_.size()];
    if (inactive[change.variable]) continue;
    const Variable& variable = space.variable(change.variable);
    int64_t level = variable.NearestLevel(point[change.variable]) + change.levels;
    if (change.wraps) level %= variable.levels();
    if (level >= 0 && level < variable.levels()) {
      return Assignment{change.variable, variable.Value(level)};
    }
  }
  return std::nullopt;
}

}  // namespace natgrad
