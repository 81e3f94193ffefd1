// Sobol's indices of a model over a region, by quasi-Monte Carlo.
//
// An input's total effect is half the mean square of the change when it alone is drawn again, as a
// share of the variance (Jansen, 1999). Its main effect is the part of that which does not depend
// on the other inputs.
#pragma once

#include "core/importance/findings.h"
#include "core/importance/model/region_model.h"
#include "core/importance/region/region.h"
#include "core/importance/region/site_coordinates.h"

namespace natgrad::importance {

// Sets the effects and the deviation. The model's values times `scale` are the metric's.
void EstimateEffects(const RegionModel& model, double scale, const Region& region,
                     const SiteCoordinates& coordinates, RegionEffects& found);

}  // namespace natgrad::importance
