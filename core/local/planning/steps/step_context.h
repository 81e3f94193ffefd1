#pragma once

#include "core/local/planning/evidence.h"
#include "core/local/planning/merit.h"
#include "core/local/planning/steps/step_space.h"
#include "core/support/random.h"

namespace natgrad {

// What every kind of step is planned from.
struct StepContext {
  const Evidence& evidence;
  const Merit& merit;
  const StepSpace& coordinates;
  Random& random;
  bool noisy;
  bool final_phase;  // The budget is nearly spent, so a step should land inside the limits.
};

}  // namespace natgrad
