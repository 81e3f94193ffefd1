// The acquisition function for several objectives: the expected gain in hypervolume (Emmerich,
// Giannakoglou and Naujoks, 2006), by its logarithm (Ament and others, 2023).
#pragma once

#include <Eigen/Core>
#include <span>

#include "core/local/planning/front/known_front.h"
#include "core/local/planning/front/open_region.h"
#include "core/local/planning/models/acquisition.h"
#include "core/model/gaussian_process.h"

namespace natgrad {

class GainModel final : public Acquisition {
 public:
  // There is a process for each objective, and the region is on the front's scale. The arguments
  // must outlive the model.
  GainModel(std::span<const GaussianProcess* const> processes, const KnownFront& front,
            const OpenRegion& region)
      : processes_(processes), front_(front), region_(region) {}

  // The negative logarithm of the expected gain, with the predictions' standard deviations
  // multiplied by `optimism`.
  double Score(const Eigen::VectorXd& offset, double optimism,
               Eigen::VectorXd* gradient) const override;

 private:
  // A normal distribution of one objective on the front's scale. The gradients may be empty.
  struct Prediction {
    double mean = 0;
    double deviation = 0;
    Eigen::VectorXd mean_gradient = {};
    Eigen::VectorXd deviation_gradient = {};
  };

  Prediction Predict(int objective, const Eigen::VectorXd& offset, double optimism,
                     bool with_gradients) const;

  std::span<const GaussianProcess* const> processes_;
  const KnownFront& front_;
  const OpenRegion& region_;
};

}  // namespace natgrad
