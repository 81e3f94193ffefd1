#include "core/gaussian/restart_schedule.h"

#include <algorithm>
#include <cmath>

#include "core/support/random.h"

namespace natgrad {
namespace {

// As in the BIPOP paper, the population grows to at most 2^9 times the first.
constexpr int kMaxDoublings = 9;

}  // namespace

RunSize ScheduledRun(RestartSchedule schedule, RunSize first, int max_population, int restart,
                     uint64_t seed) {
  const auto doubled = [&](int times) {
    return std::min(first.population << std::min(times, kMaxDoublings), max_population);
  };
  if (schedule == RestartSchedule::kConstant) return first;
  if (schedule == RestartSchedule::kIpop) return {doubled(restart), first.step_size};

  Random random(seed);
  RunSize run = first;
  int doublings = 0;
  // The summed populations of the small runs minus those of the large ones.
  int64_t small_lead = first.population;
  for (int number = 1; number <= restart; ++number) {
    if (small_lead > 0) {
      run = {doubled(++doublings), first.step_size};
      small_lead -= run.population;
    } else {
      // The paper's small run, with uniform U and V: the population is first * (large / (2
      // first))^(U^2), and the step size is first * 10^(-2 V).
      const double room = std::max(1.0, doubled(doublings) / (2.0 * first.population));
      const double share = random.Uniform();
      run = {static_cast<int>(first.population * std::pow(room, share * share)),
             first.step_size * std::pow(10, -2 * random.Uniform())};
      small_lead += run.population;
    }
  }
  return run;
}

}  // namespace natgrad
