// The ways to predict the objective: from its values, its pieces, residuals, or told gradients.
#pragma once

#include <Eigen/Core>
#include <memory>
#include <vector>

#include "core/local/planning/models/acquisition.h"
#include "core/model/gaussian_process.h"
#include "core/model/secant_model.h"

namespace natgrad {

// Its score is an increasing function of the predicted value, less `optimism` standard deviations.
class ObjectiveModel : public Acquisition {
 public:
  // How much lower the predicted value is at `offset` than at the anchor.
  virtual double Gain(const Eigen::VectorXd& offset) const = 0;

  // The standard deviation of a result near the anchor around the smooth objective.
  virtual double Roughness() const = 0;
};

// A model of the values themselves. Here and below, the processes must outlive the model.

std::unique_ptr<ObjectiveModel> ModelOfValues(const GaussianProcess& values, int dimension);

// The greatest of the predicted pieces (Outcome::pieces). The value has a kink wherever another
// piece takes the lead, usually at the optimum too, and a model of the value itself would round
// that off. The first piece is the one that leads at the anchor.
std::unique_ptr<ObjectiveModel> ModelOfPieces(std::vector<const GaussianProcess*> pieces,
                                              int dimension);

// The sum of the squares of the predicted residuals. Where the predictions are linear, its minimum
// is the Gauss-Newton step. If the residuals are a sketch, `sketch_error` predicts the rest of the
// value.
std::unique_ptr<ObjectiveModel> ModelOfResiduals(const GaussianProcess& residuals,
                                                 const GaussianProcess* sketch_error,
                                                 int dimension);

std::unique_ptr<ObjectiveModel> ModelOfGradients(SecantModel secant);

// Returns the first output's warped mean plus `deviations` standard deviations. `gradient` may be
// null.
double ConfidenceBound(const GaussianProcess& process, const Eigen::VectorXd& offset,
                       double deviations, Eigen::VectorXd* gradient);

}  // namespace natgrad
