// An expansion whose errors are measured by fitting it again without parts of the results.
//
// Its own posterior would be far too sure, since it ignores the choice of the terms. So the test
// set's results are dealt into folds, and the whole fit is repeated without each fold. The refits
// give the held-out error, and their scatter around the full fit stands in for a posterior.
#pragma once

#include <Eigen/Core>
#include <optional>
#include <span>
#include <vector>

#include "core/importance/expansion/expansion_fit.h"
#include "core/importance/model/held_out_set.h"
#include "core/importance/model/surrogate.h"

namespace natgrad::importance {

class ExpansionModel : public Surrogate {
 public:
  // Row 0 of `results` is the chosen trial. Returns nothing unless the expansion is nearly exact,
  // and its held-out mean squared error is below `most_error`.
  static std::optional<ExpansionModel> Fit(const Sites& results, const Eigen::VectorXd& values,
                                           const Sites& region, const HeldOutSet& test_set,
                                           double most_error);

  double held_out_error() const { return held_out_error_; }

  int result_count() const override { return result_count_; }
  Predictions Predict(const Sites& sites) const override;
  Eigen::MatrixXd Covariance(const Sites& sites) const override;
  Eigen::ArrayXXd MeansAfterMoves(const Sites& sites, std::span<const Move> moves) const override;

 private:
  ExpansionModel(const Sites& region, std::vector<bool> unordered);

  void DropFarthestRefits(const Sites& sites);
  FactorTable TableAt(const Sites& sites) const;
  // A column for each refit. Times its transpose, it is the covariance.
  Eigen::MatrixXd Scatter(const Sites& sites) const;

  std::vector<bool> unordered_;
  // These two map the region's ordered coordinates to the span from -1 to 1.
  Eigen::RowVectorXd centers_;
  Eigen::RowVectorXd scales_;
  double offset_ = 0;  // The expansions model the values less this.
  Expansion full_;
  std::vector<Expansion> refits_;
  int result_count_ = 0;
  double held_out_error_ = 0;
  double misfit_ = 0;  // The full fit's mean squared residual.
};

}  // namespace natgrad::importance
