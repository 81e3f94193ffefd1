// Finds the points that a model favors, its "probes". Annealing a Gibbs sampler on p(x) ~
// exp(-model(x) / T) follows the model's natural gradient far, and the best states are worth an
// evaluation.
#pragma once

#include <vector>

#include "core/boolean/sparse/fitness_models.h"
#include "core/support/random.h"

namespace natgrad {

// Returns the probes, the most promising first. The better a model is, the more of the `batch`
// evaluations until the next refit go to its probes, and the longer their chains are. Each step of
// `effort` doubles the length of the chains of a model that is close to exact.
std::vector<SpinVector> FindProbes(const FitnessModels& models, int spins, int batch, int effort,
                                   Random& random, WorkMeter& meter);

}  // namespace natgrad
