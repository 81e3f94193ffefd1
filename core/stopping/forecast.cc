#include "core/stopping/forecast.h"

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <numeric>
#include <vector>

#include "core/stopping/kriging.h"

namespace natgrad::stopping {
namespace {

// The constants of this file were tuned on the tuning problems of bench/early_stopping.py.
//
// Curves are compared at these shares of the steps so far.
constexpr std::array kSampleShares = {1.0, 0.9, 0.75, 0.55, 0.3};
constexpr int kSamples = kSampleShares.size();
// The features are the latest value times this weight, and the changes between the samples. Each
// older change counts less, by the second factor.
constexpr double kLevelWeight = 0.15;
constexpr double kChangeDecay = 0.5;

// With this many examples, the change since this sample is a trend, which extrapolates the slope.
constexpr int kLeastExamplesForSlope = 4;
constexpr int kSlopeSample = 2;

constexpr int kMaxExamples = 16;
// A run is no further example if it lies this close to one, as a share of its distance from the
// curve. The many alike runs of a converging search would otherwise crowd out all others.
constexpr double kRedundantShare = 0.2;

// A forecast is trusted with so many examples and such Prediction::log_evidence. It needs more of
// both if the curves do not show the objective, since nothing else then says that they matter.
constexpr int kLeastExamples = 3;
constexpr double kLeastLogEvidence = 2;
constexpr int kLeastExamplesOfProxy = 6;
constexpr double kLeastLogEvidenceOfProxy = 5;

// The chance of winning allows for an error that is larger than the forecast's own, by the share of
// the steps done to minus this power. The examples were chosen for not looking hopeless, a trial is
// judged again and again, and early in a run it costs little to wait.
constexpr double kEarlyCaution = 0.8;

// Keeps rounding errors from deciding, if the examples fit exactly. It is in warped units.
constexpr double kLeastScale = 1e-9;

using SampleSteps = std::array<double, kSamples>;
using Runs = std::vector<const FinishedRun*>;

// asinh(value / width): a logarithm for large values of either sign, and linear for small ones.
class Warp {
 public:
  // If all values are positive, the least is the width, so that every decade counts the same.
  // Otherwise zero is nothing special, and the warp only tames outliers.
  explicit Warp(Eigen::ArrayXd values) : width_(values.minCoeff()) {
    if (width_ > 0) return;
    values = values.abs();
    const auto median = values.begin() + values.size() / 2;
    std::nth_element(values.begin(), median, values.end());
    width_ = *median > 0 ? *median : std::max(values.maxCoeff(), DBL_MIN);
  }

  double operator()(double value) const {
    return std::asinh(std::clamp(value / width_, -DBL_MAX, DBL_MAX));
  }
  double Undo(double warped) const { return width_ * std::sinh(warped); }

 private:
  double width_;
};

// Steps at which `reference` has knots, so that runs which report alike need no interpolation.
std::optional<SampleSteps> ChooseSteps(const Curve& curve, const Curve& reference) {
  const std::span<const Measurement> knots = reference.knots();
  const auto after = [&](double step) {
    return std::ranges::upper_bound(knots, step, {}, &Measurement::step);
  };
  const auto first =
      std::ranges::lower_bound(knots, curve.knots().front().step, {}, &Measurement::step);
  const auto end = after(curve.knots().back().step);
  if (first >= end) return std::nullopt;
  SampleSteps steps{};
  const double span = (end - 1)->step - first->step;
  for (int k = 0; k < kSamples; ++k) {
    const auto knot = k == 0 ? end : after(first->step + kSampleShares[k] * span);
    steps[k] = std::max(knot - 1, first)->step;
  }
  return steps;
}

Runs RunsBeyond(double step, const FinishedRuns& finished) {
  Runs runs;
  for (const FinishedRun& run : finished.runs()) {
    if (run.curve.Covers(step) && run.curve.last().step > step) runs.push_back(&run);
  }
  return runs;
}

// A column for each run, and a last one for `curve`.
Eigen::MatrixXd Sample(const Runs& runs, const Curve& curve, const SampleSteps& steps) {
  Eigen::MatrixXd samples(kSamples, runs.size() + 1);
  for (int j = 0; j < samples.cols(); ++j) {
    const Curve& sampled = j < runs.size() ? runs[j]->curve : curve;
    for (int k = 0; k < kSamples; ++k) samples(k, j) = sampled.ValueAt(steps[k]);
  }
  return samples;
}

Eigen::MatrixXd FeaturesOf(const Eigen::MatrixXd& samples) {
  Eigen::MatrixXd features(kSamples, samples.cols());
  features.row(0) = kLevelWeight * samples.row(0);
  for (int k = 1; k < kSamples; ++k) {
    features.row(k) = std::pow(kChangeDecay, k - 1) * (samples.row(k - 1) - samples.row(k));
  }
  return features;
}

// Unless the curves show the objective, the latest value is a trend too, whose sign is learned.
Eigen::MatrixXd TrendsOf(const Eigen::MatrixXd& samples, bool curves_show_objective) {
  const int examples = samples.cols() - 1;
  Eigen::MatrixXd trends(0, samples.cols());
  const auto add_if_it_varies = [&](const Eigen::RowVectorXd& trend) {
    if (trend.head(examples).maxCoeff() == trend.head(examples).minCoeff()) return;
    trends.conservativeResize(trends.rows() + 1, Eigen::NoChange);
    trends.bottomRows(1) = trend;
  };
  if (!curves_show_objective) add_if_it_varies(samples.row(0));
  if (examples >= kLeastExamplesForSlope) {
    add_if_it_varies(samples.row(0) - samples.row(kSlopeSample));
  }
  return trends;
}

// The columns that serve as examples for the last one, nearest first.
std::vector<int> ChooseExamples(const Eigen::MatrixXd& features) {
  const int last = features.cols() - 1;
  const Eigen::VectorXd distances = (features.colwise() - features.col(last)).colwise().norm();
  std::vector<int> order(last);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int j) { return distances[j]; });
  std::vector<int> chosen;
  int spare = last - kMaxExamples;
  for (const int j : order) {
    const auto is_close = [&](int i) {
      return (features.col(i) - features.col(j)).norm() < kRedundantShare * distances[j];
    };
    if (spare > 0 && std::ranges::any_of(chosen, is_close)) {
      --spare;
    } else if (chosen.size() < kMaxExamples) {
      chosen.push_back(j);
    }
  }
  return chosen;
}

}  // namespace

std::optional<Forecast> MakeForecast(const Curve& curve, const FinishedRuns& finished) {
  const std::optional<double> bar = finished.Bar();
  if (!bar || curve.knots().empty()) return std::nullopt;
  const Runs runs = RunsBeyond(curve.knots().back().step, finished);
  if (runs.size() < 2) return std::nullopt;
  const std::optional<SampleSteps> steps = ChooseSteps(curve, runs.back()->curve);
  if (!steps) return std::nullopt;

  const bool direct = finished.curves_show_objective();
  Eigen::VectorXd values(runs.size());
  std::ranges::transform(runs, values.begin(), &FinishedRun::value);
  Eigen::MatrixXd samples = Sample(runs, curve, *steps);
  const Warp value_warp(values);
  samples = samples.unaryExpr(direct ? value_warp : Warp(samples.row(0).head(runs.size())));
  const Eigen::MatrixXd features = FeaturesOf(samples);

  std::vector<int> columns = ChooseExamples(features);
  const int count = columns.size();
  const Eigen::RowVectorXd targets = values(columns).unaryExpr(value_warp);
  columns.push_back(runs.size());
  const Eigen::MatrixXd chosen = samples(Eigen::all, columns);
  const std::optional<Prediction> prediction = Krige({.features = features(Eigen::all, columns),
                                                      .baselines = (direct ? 1 : 0) * chosen.row(0),
                                                      .trends = TrendsOf(chosen, direct),
                                                      .targets = targets});
  if (!prediction) return std::nullopt;

  Belief belief = prediction->belief;
  belief.scale = std::hypot(belief.scale, kLeastScale);
  Belief cautious = belief;
  cautious.scale /= std::pow(finished.ShareDone(curve.last().step), kEarlyCaution);
  return Forecast{
      .chance_of_winning = cautious.ChanceBelow(value_warp(*bar)),
      .losing_value = value_warp.Undo(belief.MedianAbove(value_warp(*finished.best()))),
      .trusted = direct ? count >= kLeastExamples && prediction->log_evidence >= kLeastLogEvidence
                        : count >= kLeastExamplesOfProxy &&
                              prediction->log_evidence >= kLeastLogEvidenceOfProxy};
}

}  // namespace natgrad::stopping
