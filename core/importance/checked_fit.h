// Decides whether a metric's results support a model of a region, and says why if they do not.
#pragma once

#include <optional>
#include <vector>

#include "core/importance/findings.h"
#include "core/importance/metric_results.h"
#include "core/importance/model/region_model.h"
#include "core/importance/region/site_coordinates.h"

namespace natgrad::importance {

// A region as a fit sees it.
struct RegionSites {
  Sites sites;
  double width = 1;  // As a share of the whole space's.
};

struct CheckedFit {
  // Set if a model was fitted, also a poor one. Its units are those of MetricResults::values.
  std::optional<RegionModel> model = {};
  std::optional<Refusal> refusal = {};
};

struct FitSettings {
  bool noisy = false;
  double work = 0;         // For the Gaussian processes, in the units of LikelihoodWork.
  bool expansion = false;  // Whether to try a sparse expansion too.
};

CheckedFit FitAndCheck(const MetricResults& results, const RegionSites& region,
                       const SiteCoordinates& coordinates, const FitSettings& settings);

// Declines effects that are too uncertain. The held-out test may rest on a few results, so a good
// quality alone says too little.
std::optional<Refusal> CheckErrors(const std::vector<Effect>& effects, const RegionSites& region);

// Declines a small region's effects if a second model is as sure of quite different ones. A test
// on held-out results cannot see a direction in which no nearby result lies.
std::optional<Refusal> CheckAgreement(const std::vector<Effect>& effects,
                                      const std::vector<Effect>& second, const RegionSites& region);

}  // namespace natgrad::importance
