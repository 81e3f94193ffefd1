// Replaces outcomes by their ranks, for methods that must not depend on the objective's scale.
#pragma once

#include <span>
#include <vector>

#include "core/outcome.h"

namespace natgrad {

// Returns (number of better outcomes - number of worse ones) / count for each outcome. These ranks
// are spread evenly over (-1, 1) with the best lowest, and ties share their mean rank.
std::vector<double> CenteredRanks(std::span<const Outcome> outcomes);

}  // namespace natgrad
