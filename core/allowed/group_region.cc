#include "core/allowed/group_region.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/allowed/mending.h"
#include "core/allowed/random_walk.h"
#include "core/support/random.h"

namespace natgrad {
namespace {

// These constants trade time against uniformity, and are not tuned.
//
// Rejection is used if each known point takes at most this many draws on average. A sample may then
// take kMaxRejectionDraws, which rarely all fail.
constexpr int64_t kDrawsPerKnownPoint = 40;
constexpr int64_t kMaxRejectionDraws = 400;
// Mended points lie on the boundary, and walk this often before they count as samples.
constexpr int kSettlingWalks = 4;
// Walks mix if their squared length is at least this share of that between known points.
constexpr double kMixingShare = 0.25;

// A point that cannot be mended moves by these shares towards a known one, until it can.
constexpr double kRetreats[] = {1.0 / 64, 1.0 / 8, 0.4, 0.7, 0.95};

// The value that lies a share of the way from one value to another, in the variable's scale.
double ValueBetween(const Variable& variable, double from, double to, double share) {
  if (from == to) return from;
  return variable.Nearest(variable.log() ? std::exp(std::lerp(std::log(from), std::log(to), share))
                                         : std::lerp(from, to, share));
}

}  // namespace

GroupRegion::GroupRegion(RuleGroup group, int size, Point point, Random& random)
    : group_(std::move(group)), known_{group_.ValuesIn(point)} {
  std::vector<std::vector<double>> drawn;
  for (int64_t draws = 0; std::ssize(drawn) < size; ++draws) {
    // The allowance for two further points keeps a few unlucky first draws from deciding.
    if (draws >= kDrawsPerKnownPoint * (std::ssize(drawn) + 2)) {
      ExploreByWalking(size, point, random);
      return;
    }
    if (DrawByRejection(1, point, random)) drawn.push_back(group_.ValuesIn(point));
  }
  known_ = std::move(drawn);
}

void GroupRegion::ExploreByWalking(int size, Point& point, Random& random) {
  for (int tries = 1; tries < size; ++tries) {
    DrawMembers(group_, point, random);
    MoveInside(point, random);
    known_.push_back(group_.ValuesIn(point));
  }
  double walked = 0;
  for (int round = 0; round < kSettlingWalks; ++round) {
    walked = 0;
    for (std::vector<double>& values : known_) {
      group_.Assign(values, point);
      Walk(group_, known_, point, random);
      if (!Mend(group_, point, random)) continue;
      const std::vector<double> before = std::exchange(values, group_.ValuesIn(point));
      walked += group_.SquaredDistance(before, values);
    }
  }
  double apart = 0;
  for (int i = 0; i < size; ++i) apart += group_.SquaredDistance(known_[i], known_[(i + 1) % size]);
  sampling_ =
      walked > kMixingShare * apart ? Sampling::kWalkFromKnown : Sampling::kWalkFromAnywhere;
}

// A draw that keeps the rules is still mended, which puts it on the grids.
bool GroupRegion::DrawByRejection(int64_t draws, Point& point, Random& random) const {
  for (; draws > 0; --draws) {
    if (DrawMembers(group_, point, random) && group_.Holds(point))
      return Mend(group_, point, random);
  }
  return false;
}

const std::vector<double>& GroupRegion::NearestKnown(const std::vector<double>& values) const {
  return *std::ranges::min_element(known_, {}, [&](const std::vector<double>& known) {
    return group_.SquaredDistance(values, known);
  });
}

void GroupRegion::MoveInside(Point& point, Random& random) const {
  const std::vector<double> given = group_.ValuesIn(point);
  if (Mend(group_, point, random)) return;
  const std::vector<double>& known = NearestKnown(given);
  for (const double share : kRetreats) {
    for (size_t i = 0; i < given.size(); ++i) {
      const Variable& variable = group_.members[i].variable;
      const bool has_between =
          variable.kind() != Variable::Kind::kUnordered && variable.levels() != 2;
      point[group_.members[i].position] = has_between
                                              ? ValueBetween(variable, given[i], known[i], share)
                                          : random.Uniform() < share ? known[i]
                                                                     : given[i];
    }
    if (Mend(group_, point, random)) return;
  }
  group_.Assign(known, point);
}

void GroupRegion::Sample(Point& point, Random& random) const {
  if (sampling_ == Sampling::kRejection && DrawByRejection(kMaxRejectionDraws, point, random))
    return;
  if (sampling_ == Sampling::kWalkFromAnywhere) {
    DrawMembers(group_, point, random);
    MoveInside(point, random);
  } else {
    group_.Assign(known_[random.Below(known_.size())], point);
  }
  Walk(group_, known_, point, random);
  MoveInside(point, random);
}

// The center has the discrete values of the known point that is nearest to the mean of all. Its
// continuous values are those of that mean, if the rules allow them.
void GroupRegion::MoveToCenter(Point& point, Random& random) const {
  const size_t size = group_.members.size();
  std::vector<double> mean = known_.front();
  for (size_t count = 1; count < known_.size(); ++count) {
    for (size_t i = 0; i < size; ++i) {
      mean[i] =
          ValueBetween(group_.members[i].variable, mean[i], known_[count][i], 1.0 / (count + 1));
    }
  }
  if (group_.is_plain_mixture()) {
    double spare = 1;
    double room = 0;
    for (const RuleGroup::Member& share : group_.members) {
      spare -= share.variable.lower();
      room += share.variable.upper() - share.variable.lower();
    }
    for (size_t i = 0; i < size; ++i) {
      const Variable& share = group_.members[i].variable;
      mean[i] = ValueBetween(share, share.lower(), share.upper(), spare / room);
    }
  }
  const std::vector<double>& typical = NearestKnown(mean);
  for (size_t i = 0; i < size; ++i) {
    if (group_.members[i].variable.discrete()) mean[i] = typical[i];
  }
  group_.Assign(mean, point);
  const std::vector<bool> inactive = group_.Inactive(point);
  const bool inside = std::ranges::all_of(group_.parts, [&](const RuleGroup::Part& part) {
    return part.is_equality() || group_.Holds(part, point, inactive);
  });
  if (!inside || !Mend(group_, point, random)) group_.Assign(typical, point);
}

}  // namespace natgrad
