#include "core/importance/checked_fit.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "core/importance/model/result_selection.h"

namespace natgrad::importance {
namespace {

// An answer needs this quality, and standard errors of at most these, in the whole space and near
// the trial. On the tuning problems of bench/importance.py, looser gates let through many total
// effects that were off by more than 0.08, and stricter ones declined mostly right ones.
constexpr double kLeastQuality = 0.8;
constexpr double kMostError = 0.05;
constexpr double kMostNearError = 0.025;
// Two effects with such errors differ by this much once in 200 times.
constexpr double kMostDisagreement = 4 * kMostNearError;

// A model of the whole space takes at most this many results, which bounds its time. A model of a
// smaller region takes some for each coordinate, since the rest lie far away.
constexpr int kMostResults = 300;
constexpr int kNearResultsPerCoordinate = 12;
constexpr int kLeastNearCapacity = 150;

// An expansion's results may lie this many times closer together than a process's. The limits on
// them and on the coordinates and options bound its time.
constexpr double kExpansionDensity = 15;
constexpr int kMostExpansionResults = 200;
constexpr int kMostExpansionCoordinates = 20;
constexpr int kMostExpansionOptions = 40;

// These gates are judgements. A model needs more results than a linear one has
// coefficients, and at least kFewestResults. The results must span kLeastSpan of the middle 90% of
// each coordinate, and failures may be nearest to kMostFailedShare of the region.
constexpr int kFewestResults = 10;
constexpr double kLeastSpan = 0.4;
constexpr double kMostFailedShare = 0.5;
constexpr int kFailureSites = 256;

// A refusal suggests this many more trials for each coordinate, rounded up to a power of two. That
// was enough for each tuning problem.
constexpr int kSuggestedPerCoordinate = 8;
constexpr int kFewestSuggested = 32;

std::string Remedy(const RegionSites& region) {
  const unsigned count = std::bit_ceil<unsigned>(
      std::max<int>(kSuggestedPerCoordinate * region.sites.cols(), kFewestSuggested));
  return absl::StrCat("results that are spread ",
                      region.width < 1 ? "around the trial" : "over the space",
                      " would help, such as from a fork with the algorithm sobol",
                      region.width < 1 ? ", narrower bounds" : "", " and ", count, " more trials");
}

CheckedFit TooFew(const std::string& cause, const RegionSites& region) {
  return {.refusal =
              Refusal{Refusal::Kind::kTooFewResults, absl::StrCat(cause, "; ", Remedy(region))}};
}

// Whether each of the region's sites has a result, as happens in a small discrete space.
bool IsExhausted(const Sites& results, const Sites& region, const SiteMetric& metric) {
  for (int j = 0; j < region.rows(); ++j) {
    if (results.rows() == 0) return false;
    if (metric.SquaredDistances(results, region.row(j)).minCoeff() > 0) return false;
  }
  return true;
}

bool SpansCoordinate(const Eigen::VectorXd& results, Eigen::VectorXd region, bool unordered) {
  if (unordered) {
    return std::ranges::all_of(region, [&](double at) { return (results.array() == at).any(); });
  }
  std::sort(region.begin(), region.end());
  const int tail = region.size() / 20;
  const double lower = region[tail];
  const double upper = region[region.size() - 1 - tail];
  const double span = std::min(upper, results.maxCoeff()) - std::max(lower, results.minCoeff());
  return lower == upper || span >= kLeastSpan * (upper - lower);
}

double FailedShare(const MetricResults& results, const Sites& region) {
  const int count = std::min<int>(kFailureSites, region.rows());
  double failed = 0;
  for (int j = 0; j < count; ++j) failed += results.IsNearestToFailure(region.row(j)) ? 1 : 0;
  return failed / count;
}

int Capacity(const RegionSites& region, double work) {
  const int dimension = region.sites.cols();
  const int near =
      std::clamp(kNearResultsPerCoordinate * dimension, kLeastNearCapacity, kMostResults);
  return AffordableResults(region.width < 1 ? near : kMostResults, dimension, work);
}

bool SuitsExpansion(const Sites& results, const SiteMetric& metric) {
  double options = 0;
  for (int i = 0; i < results.cols(); ++i) {
    if (metric.unordered[i]) options += results.col(i).maxCoeff() + 1;
  }
  return results.cols() <= kMostExpansionCoordinates && options <= kMostExpansionOptions;
}

// `full` says whether the model had room for no more results.
Refusal PoorModel(double quality, bool full, const RegionSites& region) {
  const char* caveat = full ? ", unless the metric is too rough or too noisy for any model" : "";
  return {Refusal::Kind::kPoorModel,
          absl::StrFormat("the model predicts only %.0f%% of the metric's variance, and needs "
                          "%.0f%%; %s%s",
                          std::floor(100 * std::max(quality, 0.0)), 100 * kLeastQuality,
                          Remedy(region), caveat)};
}

}  // namespace

CheckedFit FitAndCheck(const MetricResults& results, const RegionSites& region,
                       const SiteCoordinates& coordinates, const FitSettings& settings) {
  const SiteMetric& metric = results.metric();
  const int dimension = region.sites.cols();
  const int capacity = Capacity(region, settings.work);
  const std::vector<int> rows =
      SelectResults(results.sites(), region.sites, region.width, metric, capacity);
  const Sites sites = results.sites()(rows, Eigen::indexing::all);
  const Eigen::VectorXd values = results.values()(rows);

  const bool exhausted = IsExhausted(sites, region.sites, metric);
  const int needed = std::max(kFewestResults, dimension + 2);
  if (!exhausted && sites.rows() < needed) {
    return TooFew(
        absl::StrCat("a model needs ", needed, " results that lie apart, and has ", sites.rows()),
        region);
  }
  if (values.minCoeff() == values.maxCoeff()) {
    const bool everywhere = results.values().minCoeff() == results.values().maxCoeff();
    return {.refusal = Refusal{Refusal::Kind::kConstant,
                               absl::StrCat("the metric is the same in all results",
                                            everywhere ? "" : " that stand for the region")}};
  }
  if (const double failed = FailedShare(results, region.sites); failed > kMostFailedShare) {
    return {.refusal = Refusal{
                Refusal::Kind::kTooFewResults,
                absl::StrFormat("in %.0f%% of the region, the nearest trial has failed, lacks the "
                                "metric or has a penalty value; bounds or rules that leave those "
                                "parts out would help",
                                100 * failed)}};
  }
  for (int i = 0; i < dimension; ++i) {
    if (SpansCoordinate(sites.col(i), region.sites.col(i), metric.unordered[i])) continue;
    return TooFew(absl::StrCat("the results cover too few of the values of ", coordinates.name(i)),
                  region);
  }

  const Noise noise = settings.noisy ? Noise::kExpected
                      : exhausted    ? Noise::kNone
                                     : Noise::kUnlikely;
  RegionFitSettings fit_settings{.noise = noise, .width = region.width, .work = settings.work};
  if (settings.expansion && noise == Noise::kUnlikely && SuitsExpansion(results.sites(), metric)) {
    const std::vector<int> dense =
        SelectResults(results.sites(), region.sites, region.width / kExpansionDensity, metric,
                      kMostExpansionResults);
    fit_settings.dense_results = results.sites()(dense, Eigen::indexing::all);
    fit_settings.dense_values = results.values()(dense);
  }
  CheckedFit fit{.model = FitRegionModel(sites, values, region.sites, metric, fit_settings)};
  if (fit.model->quality < kLeastQuality) {
    fit.refusal = PoorModel(fit.model->quality, sites.rows() == capacity, region);
  }
  return fit;
}

std::optional<Refusal> CheckErrors(const std::vector<Effect>& effects, const RegionSites& region) {
  const Effect& worst = *std::ranges::max_element(effects, {}, &Effect::total_error);
  if (worst.total_error <= (region.width < 1 ? kMostNearError : kMostError)) return std::nullopt;
  return Refusal{Refusal::Kind::kPoorModel,
                 absl::StrFormat("the model leaves the effect of %s uncertain by %.2f; %s",
                                 worst.name, worst.total_error, Remedy(region))};
}

std::optional<Refusal> CheckAgreement(const std::vector<Effect>& effects,
                                      const std::vector<Effect>& second,
                                      const RegionSites& region) {
  if (CheckErrors(second, region)) return std::nullopt;
  for (const Effect& effect : effects) {
    const double other = std::ranges::find(second, effect.name, &Effect::name)->total;
    if (std::abs(effect.total - other) <= kMostDisagreement) continue;
    return Refusal{Refusal::Kind::kPoorModel,
                   absl::StrFormat("two models disagree on the effect of %s; %s", effect.name,
                                   Remedy(region))};
  }
  return std::nullopt;
}

}  // namespace natgrad::importance
