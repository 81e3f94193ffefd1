// Tests a model on held-out results, as they stand for a region.
//
// Leaving out one result at a time would test a search's clusters, in which each result has a twin.
// Instead, each result weighs as much as its cell, which is the part of the region that is nearest
// to it. And it is predicted without any result that is closer to it than its cell's points are, so
// that the test is as hard as predicting those points.
#pragma once

#include <Eigen/Core>
#include <vector>

#include "core/importance/model/anova_process.h"

namespace natgrad::importance {

// Some of the representatives, and the results from which a model is to predict them.
struct HeldOutFold {
  Sites sites;
  Eigen::ArrayXd values;
  Eigen::ArrayXd weights;  // Those of all folds sum to 1.
  std::vector<int> training_rows;
};

class HeldOutSet {
 public:
  // `region` is a sample of the region. Unless `noisy`, a site that is a result's own needs no
  // prediction from other results.
  HeldOutSet(const Sites& results, const Eigen::VectorXd& values, const Sites& region,
             SiteMetric metric, bool noisy);

  // The rows of the results whose cells are not negligible, and row 0. A tested process must have
  // been given these.
  const std::vector<int>& representatives() const { return representatives_; }

  const SiteMetric& metric() const { return metric_; }

  // The weighted variance of the results' values.
  double variance() const { return variance_; }

  double MeanSquaredError(const AnovaProcess& process) const;

  // For a model that must be fitted again. Deals the representatives into at most `count` folds of
  // similar weight, and withholds from each those of `results` that lie close to its
  // representatives.
  std::vector<HeldOutFold> Folds(const Sites& results, int count) const;

 private:
  SiteMetric metric_;
  std::vector<int> representatives_;
  double variance_ = 0;
  // The members below have an entry for each representative.
  Sites sites_;
  Eigen::ArrayXd values_;
  std::vector<HeldOutBall> balls_;
  Eigen::ArrayXd held_out_weights_;
  Eigen::ArrayXd known_weights_;  // The share of the region that is the result's own site.
};

}  // namespace natgrad::importance
