// Diagonal decoding: the scale of each coordinate, the diagonal matrix D in x = m + sigma D y, is
// learned separately from the covariance matrix. D has only n parameters, so it can learn much
// faster. Y. Akimoto and N. Hansen, "Diagonal Acceleration for Covariance Matrix Adaptation
// Evolution Strategies" (Evolutionary Computation, 2020).
#pragma once

#include <Eigen/Core>
#include <span>

#include "core/gaussian/cma/paths.h"
#include "core/support/archive.h"

namespace natgrad {

// The update of D, with an evolution path of its own.
class DiagonalUpdate {
 public:
  explicit DiagonalUpdate(int dimension) : path_(dimension) {}

  // Returns the factor by which to multiply each scale, valid until the next call. `deviations` are
  // the standard deviations of y. `rate_factor`, in (0, 1], multiplies the learning rates.
  const Eigen::VectorXd& Apply(const CmaRates& rates, const Selection& selection,
                               std::span<const ScoredSample> ranked, bool stall_path,
                               const Eigen::VectorXd& deviations, double rate_factor);

  void Transfer(Archive& archive) { archive(path_); }

 private:
  EvolutionPath path_;
  Eigen::VectorXd factors_;
};

}  // namespace natgrad
