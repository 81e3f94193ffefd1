#include "core/local/descent/scouts.h"

#include <algorithm>
#include <cmath>

namespace natgrad {
namespace {

// The size of a round of scouts. These constants and the odds in Scout are heuristics with no
// recorded tuning. More scouts escape more often, and delay the end of a run.
constexpr int kLeastScouts = 12;
constexpr int kMaxScoutsForCoordinates = 100;
constexpr int kScoutsPerDiscreteVariable = 16;

double OtherLevel(const Variable& variable, double value, Random& random) {
  const int64_t levels = variable.levels();
  const int64_t level = variable.NearestLevel(value);
  if (variable.kind() == Variable::Kind::kUnordered) {
    return variable.Value((level + 1 + random.Below(levels - 1)) % levels);
  }
  const int64_t above = levels - 1 - level;
  const bool up = level == 0 || (above > 0 && random.Below(2) == 0);
  const int64_t room = up ? above : level;
  // The jump's length is log-uniform, so short jumps are the likeliest and every length is
  // possible.
  const auto drawn = static_cast<int64_t>(std::pow(room + 1, random.Uniform()));
  const int64_t jump = std::clamp<int64_t>(drawn, 1, room);
  return variable.Value(up ? level + jump : level - jump);
}

}  // namespace

Point Scout(const Space& space, const Chart& chart, double shortest, double longest,
            Random& random) {
  const std::vector<int>& discrete = chart.discrete();
  if (!discrete.empty() && (chart.dimension() == 0 || random.Below(3) > 0)) {
    Point point = chart.center();
    for (int changes = random.Below(4) == 0 ? 2 : 1; changes > 0; --changes) {
      const int position = discrete[random.Below(discrete.size())];
      point[position] = OtherLevel(space.variable(position), chart.center()[position], random);
    }
    return point;
  }
  Eigen::VectorXd step(chart.dimension());
  for (int i = 0; i < step.size(); ++i) {
    step[i] = random.Normal();
    if (chart.Blocked(i, step[i])) step[i] = -step[i];
  }
  step.normalize();
  const double length = shortest * std::pow(longest / shortest, random.Uniform());
  return chart.PointAt(std::min(length, chart.LongestMultiple(step)) * step);
}

int ScoutsPerRound(const Chart& chart) {
  return kLeastScouts + std::min(chart.dimension(), kMaxScoutsForCoordinates) +
         kScoutsPerDiscreteVariable * static_cast<int>(chart.discrete().size());
}

}  // namespace natgrad
