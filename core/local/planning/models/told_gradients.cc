#include "core/local/planning/models/told_gradients.h"

#include <algorithm>
#include <vector>

namespace natgrad {

std::unique_ptr<ObjectiveModel> ModelOfToldGradients(const ChosenResults& nearest,
                                                     const ModelCoordinates& coordinates,
                                                     double radius) {
  const int dimension = coordinates.dimension();
  std::vector<const StepResult*> told;
  for (const StepResult* result : nearest.results) {
    if (!result->outcome.gradient.empty() && result->outcome.residuals.empty() &&
        coordinates.SameLevels(result->point(), coordinates.anchor())) {
      told.push_back(result);
    }
  }
  if (told.empty() || told.front()->point() != coordinates.anchor() ||
      coordinates.discrete_dimension() == dimension) {
    return nullptr;
  }

  // Two steps for each coordinate are enough for a Hessian. The anchor goes last.
  told.resize(std::min<size_t>(told.size(), 2 * dimension + 3));
  std::ranges::rotate(told, told.begin() + 1);
  std::ranges::sort(told.begin(), told.end() - 1, {}, &StepResult::serial);

  Eigen::MatrixXd offsets(dimension, told.size());
  Eigen::MatrixXd slopes(dimension, told.size());
  for (int i = 0; i < told.size(); ++i) {
    offsets.col(i) = coordinates.Offset(told[i]->point());
    slopes.col(i) = coordinates.Slopes(told[i]->point(), told[i]->outcome.gradient);
  }
  return ModelOfGradients(SecantModel(offsets, slopes, radius));
}

}  // namespace natgrad
