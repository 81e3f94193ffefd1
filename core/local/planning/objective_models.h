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

  // A rising function of the value, less `optimism` standard deviations. `gradient` may be null.
  virtual double Score(const Eigen::VectorXd& offset, double optimism,
                       Eigen::VectorXd* gradient) const = 0;

  // How much lower the value is than at the anchor.
  virtual double Gain(const Eigen::VectorXd& offset) const = 0;

  // The deviation of a value near the anchor from the smooth objective.
  virtual double Roughness() const = 0;

  // Such a model is accurate along valleys that are too narrow for an ordinary solver.
  virtual bool is_sum_of_squares() const { return false; }
};

// The processes must outlive the models.

std::unique_ptr<ObjectiveModel> ModelOfValues(const GaussianProcess& values, int dimension);

// The sum of the squares of the predicted residuals, which makes a step on linear predictions that
// of Gauss and Newton. If they are a sketch, `sketch_error` predicts the rest of the value.
std::unique_ptr<ObjectiveModel> ModelOfResiduals(const GaussianProcess& residuals,
                                                 const GaussianProcess* sketch_error,
                                                 int dimension);

std::unique_ptr<ObjectiveModel> ModelOfGradients(SecantModel secant);

// The first output's warped mean plus `deviations` standard deviations. `gradient` may be null.
double ConfidenceBound(const GaussianProcess& process, const Eigen::VectorXd& offset,
                       double deviations, Eigen::VectorXd* gradient);

}  // namespace natgrad
