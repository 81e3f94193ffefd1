#include "core/gaussian/cma/diagonal_update.h"
#include "core/gaussian/composed_strategy.h"
#include "core/gaussian/large/large_scale.h"
#include "core/gaussian/separable_gaussian.h"
#include "core/gaussian/strategy_runs.h"

namespace natgrad {
namespace {

// CmaUpdate without its covariance matrix: the mean, the step size and diagonal decoding.
class SeparableCmaUpdate {
 public:
  SeparableCmaUpdate(int dimension, bool active)
      : active_(active),
        step_path_(dimension),
        diagonal_update_(dimension),
        rates_(dimension, DefaultPopulation(dimension), active) {}

  void Apply(std::span<ScoredSample> ranked, SeparableGaussian& gaussian) {
    if (rates_.weights.size() != ranked.size()) {
      rates_ = CmaRates(gaussian.dimension(), ranked.size(), active_);
    }
    selection_.Weigh(rates_.weights, ranked);
    selection_.Recombine(gaussian, ranked);
    gaussian.Move(selection_.step());
    const auto [factor, path_too_long] = step_path_.Advance(rates_, selection_);
    gaussian.ScaleStepSize(factor);
    gaussian.Stretch(diagonal_update_.Apply(rates_, selection_, ranked, path_too_long,
                                            gaussian.covariance().deviations(), /*rate_factor=*/1));
  }

  const Selection& selection() const { return selection_; }
  void Transfer(Archive& archive) { archive(step_path_, diagonal_update_); }

 private:
  bool active_;
  StepSizePath step_path_;
  DiagonalUpdate diagonal_update_;

  // These two are derived from the current generation, and are not saved.
  CmaRates rates_;
  Selection selection_;
};

}  // namespace

StrategyFactory SeparableCmaStrategy(bool active) {
  return Compose<SeparableGaussian, SeparableCmaUpdate>(active);
}

absl::StatusOr<std::unique_ptr<Optimizer>> MakeSepCmaEs(const Problem& problem,
                                                        OptionReader& options) {
  const bool active = options.Flag("active").value_or(true);
  return MakeWithRestarts({"sep-cma-es", SeparableCmaStrategy(active)}, problem, options);
}

}  // namespace natgrad
