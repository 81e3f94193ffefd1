// Cheap ways to make a new point from members of the front. Neighbours on a front are mostly
// neighbours in the space too, so what lies between them fills the front far faster than kernels
// do.
#pragma once

#include <functional>
#include <vector>

#include "core/pareto/search/front_archive.h"
#include "core/space/space.h"

namespace natgrad::como {

// Returns a point of the space's box, which may break its rules. The archive has at least two
// members. A variation keeps no state.
using Variation = std::function<Point(const FrontArchive&, const Parents&, Random&)>;

// For any space: steps along and across the front, changes of single variables, and crossover.
std::vector<Variation> GeneralVariations(const Space& space);

// For a space of two-valued variables: flips, swaps and crossover.
std::vector<Variation> BooleanVariations(const Space& space);

}  // namespace natgrad::como
