#include "core/importance/limit_model.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace natgrad::importance {
namespace {

// A search often ends exactly on a limit. Without some tolerance, the least doubt would then deny
// any leeway even to a variable that the limit does not depend on. It is the step of five printed
// digits, plus a small share of how much the metric varies in the box.
constexpr double kPrintedResolution = 1e-4;
constexpr double kShareOfVariation = 0.01;
constexpr int kVariationSites = 64;

}  // namespace

LimitModel::LimitModel(const LimitedMetric& limit, MetricResults results, const RegionSites& whole,
                       const RegionSites& near, const SiteCoordinates& coordinates, bool noisy,
                       double work)
    : name_(limit.name),
      results_(std::move(results)),
      lower_(limit.lower / results_.scale()),
      upper_(limit.upper / results_.scale()) {
  CheckedFit of_whole =
      FitAndCheck(results_, whole, coordinates, {.noisy = noisy, .work = work / 2});
  CheckedFit of_near = FitAndCheck(results_, near, coordinates, {.noisy = noisy, .work = work / 2});
  if (!of_whole.refusal) whole_ = std::move(of_whole.model);
  near_ = std::move(of_near.model);
  // A poor model of the box still serves a limit that is far from binding. But its own idea of
  // where it is accurate cannot be trusted.
  if (near_ && of_near.refusal) least_near_deviation_ = near_->typical_error;
  if (!whole_ && (!near_ || (of_near.refusal && !IsSureAtTrial()))) {
    refusal_ = std::move(of_whole.refusal);
    return;
  }
  const Eigen::ArrayXd means =
      (near_ ? near_ : whole_)->surrogate->Means(near.sites.topRows(kVariationSites));
  const double variation = std::sqrt((means - means.mean()).square().mean());
  const double magnitude = std::min(std::abs(lower_), std::abs(upper_));
  // A metric whose limit is far from zero may still vary in its fifth digit alone.
  resolution_ = std::min(kPrintedResolution * magnitude, variation) + kShareOfVariation * variation;
}

bool LimitModel::IsSureAtTrial() const {
  const auto [means, deviations] = Predict(results_.sites().topRows(1), {true});
  return means[0] + kSureDeviations * deviations[0] <= 0;
}

Excesses LimitModel::Predict(const Sites& sites, const std::vector<bool>& in_box) const {
  Predictions best{Eigen::ArrayXd::Zero(sites.rows()),
                   Eigen::ArrayXd::Constant(sites.rows(), kInfinity)};
  if (whole_) best = whole_->Predict(sites);
  if (near_ && std::ranges::count(in_box, true) > 0) {
    Predictions near = near_->Predict(sites);
    near.deviations = near.deviations.max(least_near_deviation_);
    for (int j = 0; j < sites.rows(); ++j) {
      if (!in_box[j] || near.deviations[j] >= best.deviations[j]) continue;
      best.means[j] = near.means[j];
      best.deviations[j] = near.deviations[j];
    }
  }
  return {(best.means - upper_).max(lower_ - best.means), std::move(best.deviations)};
}

}  // namespace natgrad::importance
