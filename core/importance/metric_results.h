// One metric's results, cleaned for a model: without failures and penalty values, with the repeats
// of a point averaged, and scaled so that no square overflows.
#pragma once

#include <Eigen/Core>
#include <span>

#include "core/importance/model/sites.h"

namespace natgrad::importance {

class MetricResults {
 public:
  // `values` has an entry for each site. One that is not finite marks a failure.
  MetricResults(const Sites& sites, std::span<const double> values, SiteMetric metric);

  // These are distinct, and in the order in which they first came.
  const Sites& sites() const { return sites_; }
  // In units of scale(), which is a power of two.
  const Eigen::VectorXd& values() const { return values_; }
  double scale() const { return scale_; }
  const SiteMetric& metric() const { return metric_; }

  // Whether a failure is nearer to the site than any result is.
  bool IsNearestToFailure(const Eigen::RowVectorXd& site) const;

 private:
  SiteMetric metric_;
  Sites sites_;
  Eigen::VectorXd values_;
  double scale_ = 1;
  Sites failures_;
};

}  // namespace natgrad::importance
