#include "core/gaussian/nes/nes.h"

#include "core/gaussian/composed_strategy.h"
#include "core/gaussian/nes/nes_update.h"
#include "core/gaussian/strategy_runs.h"

namespace natgrad {
namespace {

std::optional<double> ReadLearningRate(OptionReader& options) {
  return options.Number("learning_rate", 1e-6, 1);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Optimizer>> MakeXnes(const Problem& problem, OptionReader& options) {
  return MakeWithRestarts({"xnes", Compose<Gaussian, NesUpdate>(ReadLearningRate(options))},
                          problem, options);
}

absl::StatusOr<std::unique_ptr<Optimizer>> MakeSnes(const Problem& problem, OptionReader& options) {
  return MakeWithRestarts(
      {"snes", Compose<SeparableGaussian, NesUpdate>(ReadLearningRate(options))}, problem, options);
}

}  // namespace natgrad
