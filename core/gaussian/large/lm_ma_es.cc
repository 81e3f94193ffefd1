#include <algorithm>
#include <cmath>

#include "core/gaussian/cma/paths.h"
#include "core/gaussian/composed_strategy.h"
#include "core/gaussian/gaussian.h"
#include "core/gaussian/large/direction_covariance.h"
#include "core/gaussian/large/large_scale.h"
#include "core/gaussian/strategy_runs.h"

namespace natgrad {
namespace {

using DirectionGaussian = BasicGaussian<DirectionCovariance>;

// A cap on lambda / n, which the paper assumes to be small. It must be below 1/2 to keep c_sigma
// below 1, and is otherwise a heuristic.
constexpr double kMaxPathRate = 0.2;
// Each direction remembers this many times as long as the one before: the paper's c_c,j is lambda /
// (4^(j - 1) n).
constexpr double kMemoryRatio = 4;

// The update rule of the paper's Algorithm 1, for ComposedStrategy.
class LmMaUpdate {
 public:
  explicit LmMaUpdate(int dimension) : step_path_(dimension) {}

  void Apply(std::span<ScoredSample> ranked, DirectionGaussian& gaussian) {
    const int n = gaussian.dimension();
    selection_.Weigh(CmaRates(n, ranked.size(), /*active=*/false).weights, ranked);
    selection_.Recombine(gaussian, ranked);
    gaussian.Move(selection_.step());

    // c_sigma = 2 lambda / n,   sigma <- sigma exp(c_sigma / 2 (|p_sigma|^2 / n - 1))
    const double rate = std::min(static_cast<double>(ranked.size()) / n, kMaxPathRate);
    step_path_.Advance(2 * rate, selection_.effective_count(), selection_.whitened());
    gaussian.ScaleStepSize(
        std::exp(std::min(kMaxLogGrowth, rate * (step_path_.sum().squaredNorm() / n - 1))));

    // Each direction is an evolution path of the weighted mean of z.
    double fading = rate;
    for (auto direction : gaussian.covariance().directions().colwise()) {
      direction =
          (1 - fading) * direction +
          std::sqrt(selection_.effective_count() * fading * (2 - fading)) * selection_.whitened();
      fading /= kMemoryRatio;
    }
    gaussian.Refactor();
  }

  const Selection& selection() const { return selection_; }
  void Transfer(Archive& archive) { archive(step_path_); }

 private:
  EvolutionPath step_path_;
  Selection selection_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Optimizer>> MakeLmMaEs(const Problem& problem,
                                                      OptionReader& options) {
  return MakeWithRestarts({"lm-ma-es", Compose<DirectionGaussian, LmMaUpdate>()}, problem, options);
}

}  // namespace natgrad
