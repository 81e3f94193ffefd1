#pragma once

#include <span>
#include <vector>

#include "core/outcome.h"

namespace natgrad {

// The outcomes' ranks, spread evenly over (-1, 1) with the best lowest. Ties share their mean rank.
std::vector<double> CenteredRanks(std::span<const Outcome> outcomes);

}  // namespace natgrad
