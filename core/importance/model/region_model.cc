#include "core/importance/model/region_model.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "core/importance/expansion/expansion_model.h"
#include "core/importance/model/held_out_set.h"
#include "core/support/random.h"

namespace natgrad::importance {
namespace {

// The candidates and kCoarseSurplus were chosen on the tuning problems of bench/importance.py. The
// other constants of this file are judgements.

struct Candidate {
  // Whether it is fitted only to the test set's representatives. A search may pile its results on a
  // kink or a plateau, which says little about the rest of the region.
  bool coarse = false;
  bool warped = false;
  Smoothness smoothness = Smoothness::kSmooth;
};

// They follow a first fit, which has the defaults.
constexpr std::array kFurtherCandidates = {
    Candidate{.warped = true}, Candidate{.coarse = true},
    Candidate{.coarse = true, .smoothness = Smoothness::kRough},
    Candidate{.coarse = true, .warped = true}};

// A coarse fit needs this many times the results that a linear one does. With fewer, its
// hyperparameters adapt to the very results that test it.
constexpr int kCoarseSurplus = 3;

// No further candidate is fitted once one has this quality.
constexpr double kAmpleQuality = 0.9999;
// An expansion is not tried beside a process of this quality. It is given up once its held-out
// error is this share of the variance, since it would be declined anyway.
constexpr double kQualityWithoutExpansion = 0.998;
constexpr double kMostExpansionError = 0.2;
// A quality below this is reported as this.
constexpr double kWorstQuality = -1;

// A rival with less weight than this is not worth its time.
constexpr double kLeastRivalWeight = 0.005;

constexpr int kFewestEvaluations = 30;
constexpr int kMostEvaluations = 100;
// A fit may take this share of the work, if its evaluations stay within those limits.
constexpr double kWorkShareOfFit = 0.3;
// A fit can always afford this many results more than it has coordinates.
constexpr int kAlwaysAffordable = 30;

// How many of the region's sites measure the cells, and how many a process's variances.
constexpr int kCellSites = 2048;
constexpr int kVarianceSites = 256;

// The coordinates that seem not to matter still have this much weight together, against 1 for the
// others, so that a model which overlooks them is tested on them.
constexpr double kEvenWeight = 0.2;

Sites FirstSites(const Sites& region, int count) {
  return region.topRows(std::min<int>(count, region.rows()));
}

// Weighs each coordinate by how much the predictions change when its values are shuffled. Results
// that differ only where it does not matter then count as one cluster.
SiteMetric WeighByRelevance(SiteMetric metric, const AnovaProcess& process, const Sites& sites) {
  std::vector<int> order(sites.rows());
  std::iota(order.begin(), order.end(), 0);
  Random(0).Shuffle(order);
  std::vector<Move> moves;
  moves.reserve(sites.cols());
  for (int i = 0; i < sites.cols(); ++i) moves.push_back({{i}, sites.col(i)(order)});
  const Eigen::ArrayXXd means = process.MeansAfterMoves(sites, moves);
  Eigen::ArrayXd changes(sites.cols());
  for (int i = 0; i < sites.cols(); ++i) {
    changes[i] = (means.col(1 + i) - means.col(0)).square().sum();
  }
  if (changes.sum() > 0) metric.weights = changes / changes.sum() + kEvenWeight / sites.cols();
  return metric;
}

struct TestedModel {
  RegionModel model;
  double error;  // The sum of the held-out and the posterior mean squared errors.
};

TestedModel Test(std::shared_ptr<const Surrogate> surrogate, double held_out,
                 const HeldOutSet& test_set, const Sites& sites, bool whole_space) {
  const auto [means, deviations] = surrogate->Predict(sites);
  const double expected = deviations.square().mean();
  // A model must not gain quality by predicting more variance than the results show. But the
  // results that stand for a small region lie mostly at its center, and show too little.
  double variance = (means - means.mean()).square().mean() + held_out;
  if (whole_space) variance = std::min(variance, test_set.variance());
  const double worse = std::max(held_out, expected);
  const double quality = std::fmax(1 - worse / variance, kWorstQuality);
  return {{.surrogate = std::move(surrogate),
           .quality = quality,
           .typical_error = std::sqrt(worse),
           .overconfidence = std::sqrt(std::fmax(held_out / expected, 1))},
          held_out + expected};
}

// The model with the least error, with the others as its rivals. Belief falls with the square of
// the error, which gave the truest standard errors on the tuning problems.
TestedModel ChooseAmong(std::vector<TestedModel> tested) {
  std::ranges::stable_sort(tested, {}, &TestedModel::error);
  TestedModel best = tested.front();
  if (!(best.error > 0)) return best;
  const auto belief = [&](const TestedModel& each) { return std::pow(best.error / each.error, 2); };
  double sum = 0;
  for (const TestedModel& each : tested) sum += belief(each);
  for (const TestedModel& each : std::span(tested).subspan(1)) {
    const double weight = belief(each) / sum;
    if (weight >= kLeastRivalWeight) best.model.rivals.push_back({each.model.surrogate, weight});
  }
  return best;
}

}  // namespace

Predictions RegionModel::Predict(const Sites& sites) const {
  Predictions predictions = surrogate->Predict(sites);
  predictions.deviations *= overconfidence;
  return predictions;
}

int AffordableResults(int wanted, int coordinates, double work) {
  while (wanted > coordinates + kAlwaysAffordable &&
         kFewestEvaluations * LikelihoodWork(wanted, coordinates) > work) {
    --wanted;
  }
  return wanted;
}

RegionModel FitRegionModel(const Sites& results, const Eigen::VectorXd& values, const Sites& region,
                           const SiteMetric& metric, const RegionFitSettings& settings) {
  double spent = 0;
  const auto fit = [&](const Candidate& candidate, const Sites& sites, const Eigen::VectorXd& at) {
    const double work = LikelihoodWork(sites.rows(), sites.cols());
    const int evaluations = std::clamp<double>(kWorkShareOfFit * settings.work / work,
                                               kFewestEvaluations, kMostEvaluations);
    spent += evaluations * work;
    const AnovaFitSettings fit_settings{.smoothness = candidate.smoothness,
                                        .warped = candidate.warped,
                                        .noise = settings.noise,
                                        .width = settings.width,
                                        .evaluations = evaluations};
    return AnovaProcess(sites, at, FitAnovaKernel(sites, at, metric, fit_settings));
  };

  const Sites sites = FirstSites(region, kVarianceSites);
  AnovaProcess first = fit({}, results, values);
  const HeldOutSet test_set(results, values, FirstSites(region, kCellSites),
                            WeighByRelevance(metric, first, sites),
                            settings.noise == Noise::kExpected);
  const auto test = [&](AnovaProcess process) {
    const double held_out = test_set.MeanSquaredError(process);
    return Test(std::make_shared<AnovaProcess>(std::move(process)), held_out, test_set, sites,
                settings.width == 1);
  };
  std::vector<TestedModel> processes = {test(std::move(first))};

  const Sites coarse_results = results(test_set.representatives(), Eigen::indexing::all);
  const Eigen::VectorXd coarse_values = values(test_set.representatives());
  const bool coarse_possible = coarse_results.rows() > kCoarseSurplus * (results.cols() + 1) &&
                               coarse_values.minCoeff() < coarse_values.maxCoeff();
  for (const Candidate& candidate : kFurtherCandidates) {
    if (spent >= settings.work || ChooseAmong(processes).model.quality >= kAmpleQuality) break;
    if (candidate.coarse && !coarse_possible) continue;
    TestedModel tested = test(candidate.coarse ? fit(candidate, coarse_results, coarse_values)
                                               : fit(candidate, results, values));
    if (std::isfinite(tested.error)) processes.push_back(std::move(tested));
  }
  TestedModel best = ChooseAmong(std::move(processes));
  if (settings.dense_results.rows() == 0 || best.model.quality >= kQualityWithoutExpansion)
    return std::move(best.model);

  const double most_error = std::min(best.error, kMostExpansionError * test_set.variance());
  std::optional<ExpansionModel> expansion = ExpansionModel::Fit(
      settings.dense_results, settings.dense_values, region, test_set, most_error);
  if (!expansion) return std::move(best.model);
  const double held_out = expansion->held_out_error();
  // Its own refits take the place of rivals.
  TestedModel tested = Test(std::make_shared<ExpansionModel>(*std::move(expansion)), held_out,
                            test_set, sites, settings.width == 1);
  return std::move(tested.error < best.error ? tested.model : best.model);
}

}  // namespace natgrad::importance
