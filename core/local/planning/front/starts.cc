#include "core/local/planning/front/starts.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace natgrad {
namespace {

// front_step.h says how the constants of this folder were chosen.
//
// The shares of the starts that lie anywhere, and on a line through two members.
constexpr double kAnywhereShare = 0.15;
constexpr double kLineShare = 0.45;

// Where on that line a start may lie, if the first member is at 0 and the second at 1.
constexpr double kLineBegin = -0.5;
constexpr double kLineEnd = 0.8;

// The range of the standard deviations of a mutation, where a variable's range is 4 long.
constexpr double kLeastMutation = 0.05;
constexpr double kGreatestMutation = 2;
// How many choices a mutation draws anew, on average.
constexpr double kChoiceChanges = 0.5;

// After each variable that a leap draws anew, it draws another with this chance.
constexpr double kFurtherLeapChance = 0.3;

// The nearest of some randomly drawn members, so usually one of the member's closest neighbours.
int DrawNeighbour(const KnownFront& front, int member_count, int member, Random& random) {
  int nearest = member;
  for (int left = 1 + member_count / 2; left > 0; --left) {
    const int other = random.Below(member_count);
    if (other == member) continue;
    if (nearest == member ||
        front.SquaredDistance(member, other) < front.SquaredDistance(member, nearest)) {
      nearest = other;
    }
  }
  return nearest;
}

Point WithChoicesOf(const Point& source, Point point, const StepSpace& coordinates) {
  for (const int index : coordinates.choices()) point[index] = source[index];
  return point;
}

Point OnLine(const Point& first, const Point& second, const StepSpace& coordinates,
             Random& random) {
  const Eigen::VectorXd from = coordinates.Offset(first);
  const Eigen::VectorXd way = coordinates.Offset(second) - from;
  return WithChoicesOf(first, coordinates.Moved(from + random.Uniform(kLineBegin, kLineEnd) * way),
                       coordinates);
}

// Changes anything from one variable to all of them. A small mutation would never change an ordered
// variable, so each also has a chance of moving by one level.
Point Mutated(const Point& member, double reach, const StepSpace& coordinates, Random& random) {
  Eigen::VectorXd offset = coordinates.Offset(member);
  const double deviation =
      kLeastMutation *
      std::pow(std::min(kGreatestMutation, reach) / kLeastMutation, random.Uniform());
  const double chance = std::pow(offset.size(), -random.Uniform());
  for (double& coordinate : offset) {
    if (random.Uniform() < chance) coordinate += deviation * random.Normal();
  }
  Point point = WithChoicesOf(member, coordinates.Moved(offset), coordinates);
  const Space& space = coordinates.space();
  for (const auto& [index, at] : coordinates.ordered()) {
    if (point[index] != member[index] || random.Uniform() * offset.size() > 1) continue;
    const Variable& variable = space.variable(index);
    const int64_t level = variable.NearestLevel(point[index]);
    const bool up = level == 0 || (level < variable.levels() - 1 && random.Below(2) == 0);
    point[index] = variable.Value(up ? level + 1 : level - 1);
  }
  for (const int index : coordinates.choices()) {
    if (random.Uniform() * coordinates.choices().size() < kChoiceChanges) {
      point[index] = space.variable(index).Sample(random);
    }
  }
  return point;
}

}  // namespace

Point DrawStart(const KnownFront& front, int member_count, double reach,
                const StepSpace& coordinates, Random& random) {
  const double kind = random.Uniform(reach < kGreatestMutation ? kAnywhereShare : 0, 1);
  if (kind < kAnywhereShare) return coordinates.SampleAnywhere(random);
  const int member = random.Below(member_count);
  const Point& point = front.members()[member]->point();
  if (kind >= kAnywhereShare + kLineShare || member_count == 1) {
    return coordinates.Allowed(Mutated(point, reach, coordinates, random), random);
  }
  const Point& other = front.members()[DrawNeighbour(front, member_count, member, random)]->point();
  return coordinates.Allowed(OnLine(point, other, coordinates, random), random);
}

Point DrawLeap(Point member, const StepSpace& coordinates, Random& random) {
  Point source = coordinates.SampleAnywhere(random);
  const auto& variables = coordinates.space().flat_variables();
  if (variables.empty()) return source;
  for (bool further = true; further; further = random.Uniform() < kFurtherLeapChance) {
    const int index = variables[random.Below(variables.size())];
    member[index] = source[index];
  }
  return coordinates.Allowed(std::move(member), random);
}

}  // namespace natgrad
