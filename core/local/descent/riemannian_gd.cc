#include "core/local/descent/riemannian_gd.h"

#include "core/local/descent/descent_run.h"
#include "core/wrappers/restarts.h"

namespace natgrad {

absl::StatusOr<std::unique_ptr<Optimizer>> MakeRiemannianGd(const Problem& problem,
                                                            OptionReader& options) {
  const Space& space = problem.space;
  DescentSettings settings;
  settings.step_size = options.Number("step_size", 1e-9, 1e6).value_or(settings.step_size);
  settings.spacing = options.Number("spacing", 1e-12, 0.1).value_or(settings.spacing);
  settings.memory = options.WholeNumber("memory", 1, 100).value_or(settings.memory);
  settings.population = options.WholeNumber("population", 1, 1000).value_or(settings.population);
  return WithRestarts(
      [space, settings](int restart, uint64_t seed) {
        return MakeDescentRun(space, settings, restart == 0, seed);
      },
      problem.seed, options);
}

}  // namespace natgrad
