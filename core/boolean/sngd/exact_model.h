// A model that has reproduced every result holds until it misses one.
#pragma once

#include <memory>

#include "core/optimizer.h"

namespace natgrad {

// A miss is an error above this share of the model's standard deviation at uniform points.
inline constexpr double kExactTolerance = 1e-5;

bool Reproduces(const LearnedModel& model, const SpinVector& spins, const Outcome& outcome);

void TransferModel(Archive& archive, LearnedModel& model);

// Goes on describing the latest exact model while a restarted `inner` has none.
std::unique_ptr<Optimizer> WithLastingExactModel(std::unique_ptr<Optimizer> inner, Space space);

}  // namespace natgrad
