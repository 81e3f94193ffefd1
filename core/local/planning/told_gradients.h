#pragma once

#include <memory>

#include "core/local/planning/objective_models.h"
#include "core/local/planning/selection.h"

namespace natgrad {

// A model of the objective from the gradients that were told at the anchor and nearest to it, for
// the anchor's discrete variables. Null if the anchor has no gradient, or has residuals, which say
// more. `radius` is the length of a first step.
std::unique_ptr<ObjectiveModel> ModelOfToldGradients(const ChosenResults& nearest,
                                                     const ModelCoordinates& coordinates,
                                                     double radius);

}  // namespace natgrad
