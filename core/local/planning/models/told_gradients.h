// Builds the objective's model from gradients, when the user tells them.
#pragma once

#include <memory>

#include "core/local/planning/models/objective_models.h"
#include "core/local/planning/models/selection.h"

namespace natgrad {

// Returns a quadratic model from the gradients at the anchor and at the nearest results with the
// same discrete variables. Returns null if the anchor has no gradient, or has residuals, which give
// a better model. `radius` is the length of a first step.
std::unique_ptr<ObjectiveModel> ModelOfToldGradients(const ChosenResults& nearest,
                                                     const ModelCoordinates& coordinates,
                                                     double radius);

}  // namespace natgrad
