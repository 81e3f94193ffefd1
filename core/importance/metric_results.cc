#include "core/importance/metric_results.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <utility>
#include <vector>

namespace natgrad::importance {
namespace {

// Simulators often print a huge number in place of a failure. Values count as such penalties if
// they are the greatest in magnitude, agree within kPenaltySpread, and are kPenaltyGap times
// greater than 1 and than all other values, of which there must be kFewestOrdinary distinct ones.
// The numbers are judgements, and strict so that a heavy tail stays what it is.
constexpr double kPenaltyGap = 1e3;
constexpr double kPenaltySpread = 2;
constexpr int kFewestOrdinary = 8;

// Returns the least magnitude of a penalty, or infinity.
double LeastPenalty(std::span<const double> values) {
  std::vector<double> sizes;
  for (const double value : values) {
    if (std::isfinite(value)) sizes.push_back(std::abs(value));
  }
  std::ranges::sort(sizes);
  sizes.erase(std::unique(sizes.begin(), sizes.end()), sizes.end());
  double least = std::numeric_limits<double>::infinity();
  while (!sizes.empty()) {
    const auto top = std::ranges::lower_bound(sizes, sizes.back() / kPenaltySpread);
    if (top - sizes.begin() < kFewestOrdinary) break;
    if (*top < kPenaltyGap * std::max(*(top - 1), 1.0)) break;
    least = *top;
    sizes.erase(top, sizes.end());
  }
  return least;
}

}  // namespace

MetricResults::MetricResults(const Sites& sites, std::span<const double> values, SiteMetric metric)
    : metric_(std::move(metric)) {
  const double penalty = LeastPenalty(values);
  std::map<std::vector<double>, int> indices;
  std::vector<int> distinct;
  std::vector<int> failed;
  std::vector<double> means;
  std::vector<int> counts;
  double greatest = 0;
  for (int j = 0; j < sites.rows(); ++j) {
    if (!(std::abs(values[j]) < penalty)) {
      failed.push_back(j);
      continue;
    }
    const std::vector<double> site(sites.row(j).begin(), sites.row(j).end());
    const auto [entry, is_new] = indices.try_emplace(site, distinct.size());
    if (is_new) {
      distinct.push_back(j);
      means.push_back(0);
      counts.push_back(0);
    }
    const int index = entry->second;
    means[index] = std::lerp(means[index], values[j], 1.0 / ++counts[index]);
    greatest = std::max(greatest, std::abs(values[j]));
  }
  sites_ = sites(distinct, Eigen::indexing::all);
  failures_ = sites(failed, Eigen::indexing::all);
  if (greatest > 0) scale_ = std::ldexp(1, std::ilogb(greatest));
  values_ = Eigen::VectorXd::Map(means.data(), std::ssize(means)) / scale_;
}

bool MetricResults::IsNearestToFailure(const Eigen::RowVectorXd& site) const {
  if (failures_.rows() == 0) return false;
  return sites_.rows() == 0 || metric_.SquaredDistances(failures_, site).minCoeff() <
                                   metric_.SquaredDistances(sites_, site).minCoeff();
}

}  // namespace natgrad::importance
