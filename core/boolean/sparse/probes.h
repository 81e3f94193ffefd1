// Moves far along a model's natural gradient: p(x) ~ exp(-model(x) / T) is sampled while T falls,
// and the best states are worth an evaluation.
#pragma once

#include <vector>

#include "core/boolean/sparse/fitness_models.h"
#include "core/support/random.h"

namespace natgrad {

// The most promising come first. The better a model, the more of the `batch` evaluations until the
// next refit go to its probes, and the longer their chains. Each step of `effort` doubles the
// chains of a model that is close to exact.
std::vector<SpinVector> FindProbes(const FitnessModels& models, int spins, int batch, int effort,
                                   Random& random, WorkMeter& meter);

}  // namespace natgrad
