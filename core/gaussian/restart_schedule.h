// How the runs of an evolution strategy differ from one restart to the next.
#pragma once

#include <cstdint>

namespace natgrad {

enum class RestartSchedule : uint8_t {
  // Each run doubles the population (Auger and Hansen, 2005).
  kIpop,
  // Between those come runs with small populations and short steps, for objectives whose local
  // optima show no trend (Hansen, 2009). The two kinds are balanced by the sums of their
  // populations, not of their evaluations, so that a run follows from its number alone.
  kBipop,
  kConstant,
};

struct RunSize {
  int population = 0;
  double step_size = 0;
};

// Run number `restart`, where run 0 is `first`. `seed` is the same for all runs.
RunSize ScheduledRun(RestartSchedule schedule, RunSize first, int max_population, int restart,
                     uint64_t seed);

}  // namespace natgrad
