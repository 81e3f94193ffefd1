#include "core/allowed/allowed_points.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "base/status_macros.h"
#include "core/allowed/enumeration.h"
#include "core/allowed/feasibility.h"
#include "core/allowed/group_region.h"
#include "core/allowed/level_search.h"
#include "core/allowed/mending.h"
#include "core/space/formulas/conditions.h"
#include "core/space/formulas/rules.h"
#include "core/support/random.h"

namespace natgrad {
namespace {

// These constants bound the work, and are not tuned. The known points of a group number
// kKnownPointsTimesCost divided by the cost of all rules, within the two limits.
constexpr int64_t kKnownPointsTimesCost = 8'000;
constexpr int64_t kLeastKnownPoints = 4;
constexpr int64_t kMostKnownPoints = 32;
// The work for counting the points of a discrete space, and for finding the next one in a sweep.
constexpr int64_t kCountingWork = 2'000'000;
constexpr int64_t kSweepingWork = 20'000'000;

// The first guesses, and the middles of the ranges where there are none.
Point GuessOrMiddle(const Space& space) {
  Random random(0);
  Point point = space.InitialOrSample(random);
  for (const int i : space.flat_variables()) {
    const Variable& variable = space.variable(i);
    if (variable.initial()) continue;
    const double middle = variable.log() ? std::sqrt(variable.lower()) * std::sqrt(variable.upper())
                                         : variable.lower() / 2 + variable.upper() / 2;
    point[i] = variable.Nearest(std::isfinite(middle) ? middle : 0);
  }
  return point;
}

// Mends the rules by the variables that have no first guess, if it can.
void MendKeepingGuesses(RuleGroup group, Point& point, Random& random) {
  for (RuleGroup::Member& member : group.members) {
    if (!member.variable.initial()) continue;
    const double guess = *member.variable.initial();
    member.variable = Variable::Listed({member.grid ? member.grid->Nearest(guess) : guess});
    member.grid.reset();
    point[member.position] = member.variable.lower();
  }
  Mend(group, point, random);
}

// Counts the points of a discrete space: those of each group, times the levels of the variables
// outside all groups. A conditional one of those counts only where it is active.
std::optional<int64_t> CountAllowed(const Space& space, const std::vector<RuleGroup>& groups,
                                    const Point& any_point) {
  std::vector<bool> grouped(space.size());
  for (const RuleGroup& group : groups) {
    for (const RuleGroup::Member& member : group.members) grouped[member.position] = true;
  }
  int64_t count = 1;
  std::vector<int> conditional;
  for (const int i : space.free_variables()) {
    if (grouped[i]) continue;
    if (!space.conditions().empty() && space.conditions().IsConditional(space.ParameterOf(i))) {
      conditional.push_back(i);
    } else if (__builtin_mul_overflow(count, space.variable(i).levels(), &count)) {
      return std::nullopt;
    }
  }
  int64_t work = kCountingWork;
  for (const RuleGroup& group : groups) {
    Enumeration enumeration(group, any_point);
    int64_t sum = 0;
    while (true) {
      const Enumeration::Status status = enumeration.Next(work);
      if (status == Enumeration::Status::kEnded) break;
      if (status == Enumeration::Status::kOutOfWork) return std::nullopt;
      int64_t points = 1;
      if (group.has_conditions) {
        const std::vector<bool> inactive = group.Inactive(enumeration.point());
        work -= space.size();
        for (const int i : conditional) {
          if (inactive[i]) continue;
          if (__builtin_mul_overflow(points, space.variable(i).levels(), &points)) return {};
        }
      }
      if (__builtin_add_overflow(sum, points, &sum)) return std::nullopt;
    }
    if (__builtin_mul_overflow(count, sum, &count)) return std::nullopt;
  }
  return count;
}

}  // namespace

struct AllowedPoints::Region {
  // Rounds all variables to their grids, and gives the inactive ones their canonical values. The
  // rounded values decide which are inactive, and the canonical values are rounded too.
  void Finish(Point& point) const {
    RoundToGrids(grids, point);
    if (space.conditions().empty()) return;
    space.conditions().Canonicalize(point);
    RoundToGrids(grids, point);
  }

  Space space;
  RoundingGrids grids;
  std::vector<GroupRegion> groups = {};  // Those that have parts.
  Point center = {};
  std::optional<int64_t> count = {};
};

absl::StatusOr<AllowedPoints> AllowedPoints::Create(const Space& space, const RoundingGrids& grids,
                                                    uint64_t seed) {
  auto region = std::make_shared<Region>(Region{space, grids});
  std::vector<RuleGroup> groups = IndependentGroups(space, grids);
  Point point = GuessOrMiddle(space);
  RoundToGrids(grids, point);
  int64_t cost = 1;
  for (const RuleGroup& group : groups) {
    NATGRAD_RETURN_IF_ERROR(FindFirstPoint(group, grids, point));
    cost += group.cost;
  }
  if (space.discrete()) region->count = CountAllowed(space, groups, point);

  Random random(seed);
  const int known = std::clamp(kKnownPointsTimesCost / cost, kLeastKnownPoints, kMostKnownPoints);
  for (RuleGroup& group : groups) {
    if (group.parts.empty()) continue;
    region->groups.emplace_back(std::move(group), known, point, random);
    region->groups.back().MoveToCenter(point, random);
  }
  region->Finish(point);
  region->center = std::move(point);
  return AllowedPoints(std::move(region));
}

bool AllowedPoints::is_box() const {
  return region_->space.rules().empty() && region_->space.conditions().empty();
}

bool AllowedPoints::Contains(const Point& point) const {
  const Space& space = region_->space;
  if (!space.Contains(point) || !space.rules().Hold(point)) return false;
  if (region_->grids.empty() && space.conditions().empty()) return true;
  Point finished = point;
  region_->Finish(finished);
  return finished == point;
}

// Rounding comes first only where it is enough, because projecting a rounded point would keep less
// of the given one.
Point AllowedPoints::Nearest(Point point, Random& random) const {
  Point rounded;
  if (!region_->grids.empty()) RoundToGrids(region_->grids, rounded = point);
  for (const GroupRegion& each : region_->groups) {
    if (!rounded.empty() && each.group().Holds(rounded)) {
      each.group().Assign(each.group().ValuesIn(rounded), point);
    } else {
      each.MoveInside(point, random);
    }
  }
  region_->Finish(point);
  return point;
}

Point AllowedPoints::Sample(Random& random) const {
  Point point = region_->space.Sample(random);
  for (const GroupRegion& each : region_->groups) each.Sample(point, random);
  region_->Finish(point);
  return point;
}

Point AllowedPoints::InitialOrSample(Random& random) const {
  const Space& space = region_->space;
  Point point = Sample(random);
  for (int i = 0; i < space.size(); ++i) point[i] = space.variable(i).initial().value_or(point[i]);
  for (const GroupRegion& each : region_->groups) MendKeepingGuesses(each.group(), point, random);
  return Nearest(std::move(point), random);
}

const Point& AllowedPoints::center() const { return region_->center; }

std::optional<Point> AllowedPoints::MendAround(Point point, int held, const ChangeCost& cost,
                                               Random& random) const {
  for (const GroupRegion& each : region_->groups) {
    if (!SearchLevels(each.group(), {.held = held, .cost = cost}, point, random)) return {};
  }
  region_->Finish(point);
  if (!region_->space.rules().Hold(point)) return std::nullopt;
  return point;
}

std::optional<int64_t> AllowedPoints::count() const { return region_->count; }

AllowedPoints::SweepEnd AllowedPoints::Sweep(const std::optional<Point>& after,
                                             absl::FunctionRef<bool(const Point&)> stop) const {
  const RuleGroup everything = RuleGroup::OfWholeSpace(region_->space);
  Enumeration enumeration(everything, after.value_or(center()), after.has_value());
  while (true) {
    int64_t work = kSweepingWork;
    const Enumeration::Status status = enumeration.Next(work);
    if (status == Enumeration::Status::kEnded) return SweepEnd::kCompleted;
    if (status == Enumeration::Status::kOutOfWork) return SweepEnd::kGaveUp;
    if (stop(enumeration.point())) return SweepEnd::kStopped;
  }
}

}  // namespace natgrad
