// A fitted model of a metric, with its uncertainty. Everything is in the values' own units.
#pragma once

#include <Eigen/Core>
#include <span>

#include "core/importance/model/sites.h"

namespace natgrad::importance {

struct Predictions {
  Eigen::ArrayXd means;
  Eigen::ArrayXd deviations;  // Of a new result, so they include the noise.
};

// `sites` is never empty.
class Surrogate {
 public:
  virtual ~Surrogate() = default;

  virtual int result_count() const = 0;

  virtual Predictions Predict(const Sites& sites) const = 0;

  // The covariance of the errors of the means.
  virtual Eigen::MatrixXd Covariance(const Sites& sites) const = 0;

  // Column 0 has the means at `sites`, and column 1 + i those after moves[i].
  virtual Eigen::ArrayXXd MeansAfterMoves(const Sites& sites,
                                          std::span<const Move> moves) const = 0;

  Eigen::ArrayXd Means(const Sites& sites) const { return MeansAfterMoves(sites, {}).col(0); }
};

}  // namespace natgrad::importance
