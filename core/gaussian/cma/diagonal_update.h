// Diagonal decoding: the scale of each coordinate learns apart from the covariance matrix, and
// faster, since there are only n of them. Y. Akimoto and N. Hansen, "Diagonal Acceleration for
// Covariance Matrix Adaptation Evolution Strategies" (2020).
#pragma once

#include <Eigen/Core>
#include <span>

#include "core/gaussian/cma/paths.h"
#include "core/support/archive.h"

namespace natgrad {

class DiagonalUpdate {
 public:
  explicit DiagonalUpdate(int dimension) : path_(dimension) {}

  // The factors on the scales, until the next call. `deviations` are those of y, and `pace` is in
  // (0, 1].
  const Eigen::VectorXd& Apply(const CmaRates& rates, const Selection& selection,
                               std::span<const ScoredSample> ranked, bool hold_path,
                               const Eigen::VectorXd& deviations, double pace);

  void Transfer(Archive& archive) { archive(path_); }

 private:
  EvolutionPath path_;
  Eigen::VectorXd factors_;
};

}  // namespace natgrad
