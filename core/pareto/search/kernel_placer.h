// Decides where on the front each new kernel aims, and how its run begins.
#pragma once

#include <cstdint>
#include <deque>

#include "core/pareto/search/front_kernel.h"

namespace natgrad::como {

enum class Role : uint8_t {
  kFirstEnd,  // Minimizes one objective from the start of the search, which gives the scale.
  kRefine,    // Begins at the best member for its niche, with the shape of the results around it.
  kHop,       // Begins there with a step size of any order, and may settle in a nearby basin.
  kRestart,   // Begins anywhere, with a larger population.
};

struct KernelPlan {
  Aim aim;
  KernelStart start;
};

class KernelPlacer {
 public:
  // `population` and `step_size` are those of the first kernels.
  KernelPlacer(int dimension, int population, double step_size, uint64_t seed);

  KernelPlan FirstEnd(int objective, const FrontArchive& archive);

  // `role` is not kFirstEnd. `horizon` is about how many evaluations the search has left.
  KernelPlan Next(Role role, const FrontArchive& archive, int64_t horizon);

  int restarts() const { return restarts_; }

  void Transfer(Archive& archive) { archive(random_, places_, restarts_); }

 private:
  Aim NextAim(Role role, const FrontArchive& archive);
  Aim LeastServedPlace(const FrontArchive& archive);
  int RestartPopulation(int64_t horizon);

  int dimension_;
  int population_;
  double step_size_;
  Random random_;
  std::deque<Values> places_;  // Of the latest kernels inside the front.
  int restarts_ = 0;
};

}  // namespace natgrad::como
