// A wrapper that lets a search of the whole box find the best of the allowed points.
#pragma once

#include <memory>

#include "core/optimizer.h"
#include "core/problem.h"

namespace natgrad {

// Hands out the allowed point nearest to each point that `inner` proposes, and gives `inner` the
// result under the point that it proposed. If the two points are far apart, compared with the
// spread of the latest ones, each objective gets a penalty, which keeps the search from drifting
// off.
//
// The penalty's weight changes over time, so `inner` must go by ranks among recent results. A point
// that is allowed passes unchanged, and so does its outcome. Without Problem::allowed, this returns
// `inner` itself.
std::unique_ptr<Optimizer> WithRepair(std::unique_ptr<Optimizer> inner, const Problem& problem);

}  // namespace natgrad
