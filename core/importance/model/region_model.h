// Fits several models to a metric, and keeps the one that predicts a region best.
#pragma once

#include <Eigen/Core>
#include <memory>
#include <vector>

#include "core/importance/model/anova_fit.h"
#include "core/importance/model/surrogate.h"

namespace natgrad::importance {

// A model that was fitted to the same results, and lost the test.
struct Rival {
  std::shared_ptr<const Surrogate> surrogate;
  double weight = 0;  // The belief that it is the right one. The winner has the rest of 1.
};

struct RegionModel {
  // The surrogate's predictions, with the deviations widened by `overconfidence`.
  Predictions Predict(const Sites& sites) const;

  std::shared_ptr<const Surrogate> surrogate;
  // The share of the region's variance that it predicts: by the held-out results or by its own
  // posterior, whichever gives less.
  double quality = 0;
  double typical_error = 0;  // The root mean square error behind that quality.
  // How many times greater its held-out errors are than its posterior expects. At least 1.
  double overconfidence = 1;
  // A posterior takes its own kernel and warp for certain. These show what others would say.
  std::vector<Rival> rivals = {};
};

struct RegionFitSettings {
  Noise noise = Noise::kUnlikely;
  double width = 1;  // Of the region, as a share of the whole space's.
  double work = 0;   // In the units of LikelihoodWork. No further fit begins once it is spent.
  // The results for a sparse expansion, which are thinned less. Empty: none is tried.
  Sites dense_results = {};
  Eigen::VectorXd dense_values = {};
};

// The most results, up to `wanted`, that a fit can afford with `work`.
int AffordableResults(int wanted, int coordinates, double work);

// `region` is a sample of the region. The values are finite, of order 1 at most, and not all equal.
// Every process is given the first result.
RegionModel FitRegionModel(const Sites& results, const Eigen::VectorXd& values, const Sites& region,
                           const SiteMetric& metric, const RegionFitSettings& settings);

}  // namespace natgrad::importance
