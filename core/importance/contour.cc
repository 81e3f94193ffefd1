#include "core/importance/contour.h"

#include <cmath>
#include <vector>

#include "core/importance/region/inputs.h"

namespace natgrad::importance {
namespace {

// Empty unless every limit has a model for every point.
std::vector<bool> PredictFeasible(const Surroundings& around, const std::vector<Point>& points,
                                  const Sites& sites) {
  if (around.limits.empty()) return {};
  const std::vector<bool> in_box = around.InBox(points);
  std::vector<bool> feasible(points.size());
  for (int j = 0; j < sites.rows(); ++j) feasible[j] = around.FailedNear(sites.row(j)) == nullptr;
  for (const LimitModel& limit : around.limits) {
    const Excesses excesses = limit.Predict(sites, in_box);
    if (!excesses.deviations.allFinite()) return {};
    for (int j = 0; j < sites.rows(); ++j) feasible[j] = feasible[j] && excesses.means[j] <= 0;
  }
  return feasible;
}

}  // namespace

Contour PredictContour(const Surroundings& around, const RegionModel& model, double scale,
                       const ContourVariable& x, const ContourVariable& y) {
  std::vector<Point> points;
  for (const double y_value : y.axis.values) {
    for (const double x_value : x.axis.values) {
      Point& point = points.emplace_back(around.trial);
      point[x.axis.position] = x_value;
      point[y.axis.position] = y_value;
    }
  }
  const Sites sites = around.coordinates.SitesOf(points);
  const Predictions predictions = model.Predict(sites);
  Contour contour{.x = x.axis, .y = y.axis, .feasible = PredictFeasible(around, points, sites)};
  for (int j = 0; j < sites.rows(); ++j) {
    const bool allowed = !FirstBrokenPart(around.space, x.rule_parts, points[j]) &&
                         !FirstBrokenPart(around.space, y.rule_parts, points[j]);
    contour.values.push_back(allowed ? scale * predictions.means[j] : NAN);
    contour.deviations.push_back(allowed ? scale * predictions.deviations[j] : NAN);
    if (!allowed && !contour.feasible.empty()) contour.feasible[j] = false;
  }
  return contour;
}

}  // namespace natgrad::importance
