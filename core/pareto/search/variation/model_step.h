// A step to the front of quadratic models, which are fitted to the results around one member. Where
// the objectives are smooth, it lands much closer to the front than its parents lie.
#pragma once

#include <Eigen/Core>

#include "core/pareto/search/variation/chart.h"

namespace natgrad::como {

// A time limit: the cost of a fit grows with the sixth power of the dimension.
inline constexpr int kMaxModelStepDimension = 16;

// Returns the offset that the models put on the front, in the gap beside the first parent, and
// within the constraints. If there is none, returns the middle of that gap.
Eigen::VectorXd ModelStep(const Chart& chart, const Parents& parents, Random& random);

}  // namespace natgrad::como
