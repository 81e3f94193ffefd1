#include "core/igo/gaussian_igo.h"

#include <algorithm>
#include <vector>

#include "core/gaussian/composed_strategy.h"
#include "core/gaussian/gaussian.h"
#include "core/gaussian/strategy_runs.h"
#include "core/igo/quantile_weights.h"

namespace natgrad {
namespace {

// An update rule for ComposedStrategy. It has no evolution paths, and does not adapt the step size.
class GaussianIgoUpdate {
 public:
  GaussianIgoUpdate(int dimension, const GaussianIgoSettings& settings)
      : dimension_(dimension), settings_(settings) {}

  // C <- C + step * sum w_i (y_i y_i' - C). In expectation parameters, the outer product of the
  // mean's move is subtracted as well.
  void Apply(std::span<ScoredSample> ranked, Gaussian& gaussian) {
    std::vector<Outcome> outcomes;
    outcomes.reserve(ranked.size());
    for (const ScoredSample& scored : ranked) outcomes.push_back(scored.outcome);
    const QuantileWeights weights{QuantileWeights::Shape::kTruncation, settings_.selection};
    selection_.Weigh(weights.Of(outcomes), ranked);
    selection_.Recombine(gaussian, ranked);

    const double selected = selection_.effective_count();
    const double step = settings_.learning_rate.value_or(
        selected / (selected + (dimension_ + 2.0) * (dimension_ + 2.0) / 3));
    LazyCovariance& covariance = gaussian.covariance();
    covariance.Decay(1 - step);
    for (int i = 0; i < ranked.size(); ++i) {
      covariance.Add(step * selection_.mean_weights()[i], ranked[i].sample.step());
    }
    if (settings_.in_expectations) covariance.Add(-step * step, selection_.step());
    gaussian.Move((settings_.in_expectations ? step : 1) * selection_.step());
    gaussian.Refactor();
  }

  const Selection& selection() const { return selection_; }
  static void Transfer(Archive& /*archive*/) {}

 private:
  int dimension_;
  GaussianIgoSettings settings_;
  Selection selection_;
};

}  // namespace

StrategyFactory GaussianIgoStrategy(const GaussianIgoSettings& settings) {
  return Compose<Gaussian, GaussianIgoUpdate>(settings);
}

// The presets' populations are heuristics with no recorded tuning. They select about half of
// CMA-ES's default population for "rank-mu", and 2 (n + 2) samples for "cross-entropy", which is
// enough for a covariance of full rank.
absl::StatusOr<std::unique_ptr<Optimizer>> MakeGaussianIgo(const Problem& problem,
                                                           OptionReader& options) {
  const int dimension = problem.space.dimension();
  GaussianIgoSettings settings;
  int population = 2 * DefaultPopulation(dimension);
  if (options.OneOf("preset", {"rank-mu", "cross-entropy"}) == "cross-entropy") {
    // With a rate above about 0.7, the distribution would shrink even on a linear slope, and stop
    // short of the optimum.
    settings = {.in_expectations = true, .selection = 0.1, .learning_rate = 0.3};
    population = 20 * (dimension + 2);
  }
  settings.selection = options.Number("selection", 1e-6, 0.99).value_or(settings.selection);
  if (const auto rate = options.Number("learning_rate", 1e-6, 1)) settings.learning_rate = rate;
  return MakeWithRestarts({"igo", GaussianIgoStrategy(settings), population}, problem, options);
}

}  // namespace natgrad
