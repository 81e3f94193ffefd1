#include "core/importance/model/result_selection.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace natgrad::importance {
namespace {

// The least distance between results in a region of width 1. It is a tenth of the typical distance
// between two random points; a fiftieth did no better on the tuning problems of
// bench/importance.py. In few dimensions it is less, so that a full sample still has room.
double LeastSpacing(int dimension) {
  return std::min(0.1 * std::sqrt(dimension / 6.0), 0.015 * dimension);
}

std::vector<int> ThinOut(const Sites& results, double spacing, const SiteMetric& metric) {
  std::vector<int> kept;
  Eigen::ArrayXd gaps = Eigen::ArrayXd::Constant(results.rows(), spacing * spacing);
  for (int j = 0; j < results.rows(); ++j) {
    if (gaps[j] < spacing * spacing) continue;
    kept.push_back(j);
    const int later = results.rows() - j;
    gaps.tail(later) =
        gaps.tail(later).min(metric.SquaredDistances(results.bottomRows(later), results.row(j)));
  }
  return kept;
}

}  // namespace

std::vector<int> SelectResults(const Sites& results, const Sites& region, double width,
                               const SiteMetric& metric, int most) {
  std::vector<int> spaced = ThinOut(results, width * LeastSpacing(results.cols()), metric);
  if (std::ssize(spaced) <= most) return spaced;

  const Sites candidates = results(spaced, Eigen::indexing::all);
  Eigen::ArrayXd taken = Eigen::ArrayXd::Zero(candidates.rows());
  std::vector<int> chosen;
  for (int next = 0; std::ssize(chosen) < most;) {
    chosen.push_back(spaced[next]);
    taken[next] = std::numeric_limits<double>::infinity();
    const int site = chosen.size() % region.rows();
    (metric.SquaredDistances(candidates, region.row(site)) + taken).minCoeff(&next);
  }
  return chosen;
}

}  // namespace natgrad::importance
