// The population and the first step size of each run of an evolution strategy, from one restart to
// the next.
#pragma once

#include <cstdint>

namespace natgrad {

enum class RestartSchedule : uint8_t {
  // IPOP: each restart doubles the population. Auger and Hansen, "A Restart CMA Evolution Strategy
  // With Increasing Population Size" (2005).
  kIpop,
  // BIPOP: between those runs come others with small populations and small step sizes, for
  // objectives whose local optima show no global trend. Hansen, "Benchmarking a BI-Population
  // CMA-ES on the BBOB-2009 Function Testbed" (2009). The paper balances the two kinds by their
  // evaluations. Here they are balanced by the sums of their populations, so that a run's settings
  // follow from its number alone.
  kBipop,
  // Every run has the settings of the first.
  kConstant,
};

struct RunSize {
  int population = 0;
  double step_size = 0;
};

// Returns the settings of run number `restart`, where run 0 has `first`. `seed` must be the same
// for all runs.
RunSize ScheduledRun(RestartSchedule schedule, RunSize first, int max_population, int restart,
                     uint64_t seed);

}  // namespace natgrad
