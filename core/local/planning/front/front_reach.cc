#include "core/local/planning/front/front_reach.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/pareto/hypervolume.h"

namespace natgrad {
namespace {

// front_step.h says how the constants of this folder were chosen.
//
// A step has kept its promise if it adds this share of its expected gain. The gain is measured at a
// reference point in the middle of those that steps draw.
constexpr double kKeptShare = 0.3;
constexpr double kJudgedReference = 1.5;

constexpr double kReachGrowth = 1.4;
constexpr double kReachShrinkage = 0.75;
constexpr double kLeastReach = 0.25;
constexpr double kGreatestReach = 3;

// The volume that the result alone covers, which is zero unless it is a member.
double Contribution(const StepResult& result, const KnownFront& front) {
  const auto member = std::ranges::find(front.members(), &result);
  if (member == front.members().end()) return 0;
  const int position = member - front.members().begin();
  const Values& values = front.scaled_values()[position];
  std::vector<Values> others = front.scaled_values();
  others.erase(others.begin() + position);
  return HypervolumeGain(others, values, Values(values.size(), kJudgedReference));
}

}  // namespace

void FrontReach::TakeNewResults(const Evidence& evidence, const KnownFront& front) {
  for (const StepResult& result : evidence.results()) {
    if (result.serial <= last_serial_ || result.step.expected_gain == 0) continue;
    const bool kept_promise = Contribution(result, front) >= kKeptShare * result.step.expected_gain;
    radius_ = std::clamp(radius_ * (kept_promise ? kReachGrowth : kReachShrinkage), kLeastReach,
                         kGreatestReach);
  }
  last_serial_ = evidence.result_count();
}

}  // namespace natgrad
