// The ways to predict the objective: from its values, from residuals, or from told gradients.
#pragma once

#include <Eigen/Core>
#include <memory>
#include <optional>

#include "core/model/gaussian_process.h"
#include "core/model/secant_model.h"

namespace natgrad {

class ObjectiveModel {
 public:
  virtual ~ObjectiveModel() = default;

  // The acquisition function, which a step minimizes: an increasing function of the predicted
  // value, less `optimism` standard deviations. `gradient` may be null.
  virtual double Score(const Eigen::VectorXd& offset, double optimism,
                       Eigen::VectorXd* gradient) const = 0;

  // How much lower the predicted value is at `offset` than at the anchor.
  virtual double Gain(const Eigen::VectorXd& offset) const = 0;

  // The standard deviation of a result near the anchor around the smooth objective.
  virtual double Roughness() const = 0;

  // Whether the model is a sum of squared residuals. Such a model is accurate along valleys that
  // are too narrow for an ordinary solver.
  virtual bool is_sum_of_squares() const { return false; }
};

// A model of the values themselves. Here and below, the processes must outlive the model.

std::unique_ptr<ObjectiveModel> ModelOfValues(const GaussianProcess& values, int dimension);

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
