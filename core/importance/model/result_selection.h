// Chooses the results that a region's model is fitted to. A search leaves most of its results in a
// few tight clusters, which would cost time and dominate the fit without adding much to it.
#pragma once

#include <vector>

#include "core/importance/model/sites.h"

namespace natgrad::importance {

// Returns rows of `results`, of which the first is row 0. None lie close together, compared with
// `width`, which is that of the region. If more than `most` remain, those nearest to the sites of
// `region` are chosen.
std::vector<int> SelectResults(const Sites& results, const Sites& region, double width,
                               const SiteMetric& metric, int most);

}  // namespace natgrad::importance
