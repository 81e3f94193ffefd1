#include "core/local/planning/models/selection.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/linear/kernels.h"
#include "core/model/output_warp.h"

namespace natgrad {
namespace {

// planner.h says how the constants of this folder were chosen.
//
// How many results local models are fitted to. Noise needs more to average over.
constexpr int kNeighbours = 10;
constexpr int kNeighboursPerVariable = 7;
constexpr int kNoisyNeighbourFactor = 3;
constexpr int kMaxNeighbours = 140;

// The least distance between the results of a global model, as a root mean square over the
// coordinates: about 1% of a range. It grows by a factor until few enough results are left.
constexpr double kLeastGap = 0.05;

constexpr double kGapGrowth = 1.5;
constexpr int kMaxUnusable = 60;
constexpr int kMaxPending = 48;

// Unusable results and points in flight count up to twice as far out as the fitted results.
constexpr double kSquaredReach = 4;

// Scales GuessWeights, where a full result at the typical distance has a remote weight of 1. It is
// large, so that allowing for the errors of guesses does not blur the full results. Values from 100
// to 10,000 did equally well on bench/early_stopping.py.
constexpr double kGuessWeight = 1'000;

Eigen::MatrixXd OffsetsOf(std::span<const Point* const> points,
                          const ModelCoordinates& coordinates) {
  Eigen::MatrixXd offsets(coordinates.dimension(), points.size());
  for (int i = 0; i < points.size(); ++i) offsets.col(i) = coordinates.Offset(*points[i]);
  return offsets;
}

Eigen::MatrixXd OffsetsOf(std::span<const StepResult* const> results,
                          const ModelCoordinates& coordinates) {
  std::vector<const Point*> points;
  for (const StepResult* result : results) points.push_back(&result->point());
  return OffsetsOf(points, coordinates);
}

Eigen::VectorXd SquaredLengths(const Eigen::MatrixXd& offsets, const Eigen::MatrixXd& metric) {
  return offsets.cwiseProduct(Product(metric, offsets)).colwise().sum().cwiseMax(0);
}

// The positions of the `count` least numbers that are at most `limit`, least first.
std::vector<int> LeastFirst(const Eigen::VectorXd& numbers, int count, double limit = kInfinity) {
  std::vector<int> order(numbers.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](int i) { return numbers[i] > limit; });
  std::ranges::stable_sort(order, {}, [&](int i) { return numbers[i]; });
  order.resize(std::min<size_t>(order.size(), count));
  return order;
}

void AddUnusableAndPending(const Evidence& evidence, const ModelCoordinates& coordinates,
                           const Eigen::MatrixXd& metric, double squared_reach,
                           ChosenResults& selection) {
  const auto nearest = [&](std::span<const Point* const> points, int count) -> Eigen::MatrixXd {
    const Eigen::MatrixXd offsets = OffsetsOf(points, coordinates);
    return offsets(Eigen::all, LeastFirst(SquaredLengths(offsets, metric), count, squared_reach));
  };
  std::vector<const Point*> unusable;
  for (const StepResult& result : evidence.results()) {
    if (result.outcome.stopped_early) continue;
    if (evidence.IsUnusable(result.outcome)) unusable.push_back(&result.point());
  }
  selection.unusable = nearest(unusable, kMaxUnusable);
  std::vector<const Point*> pending;
  for (const auto& [ticket, step] : evidence.in_flight()) pending.push_back(&step.point);
  selection.pending = nearest(pending, kMaxPending);
}

// Goes through the columns in order, and keeps each that is at least `gap` from those kept before.
// Stops at count + 1 columns, which tells the caller that the gap is too small.
std::vector<int> Thinned(const Eigen::MatrixXd& offsets, double gap, int count) {
  std::vector<int> kept;
  for (int i = 0; i < offsets.cols() && kept.size() <= count; ++i) {
    const auto is_close = [&](int j) { return (offsets.col(i) - offsets.col(j)).norm() < gap; };
    if (std::ranges::none_of(kept, is_close)) kept.push_back(i);
  }
  return kept;
}

// Each of the next three functions chooses among `results`, and fills in only the chosen results
// and their inputs.
ChosenResults Nearest(std::span<const StepResult* const> results,
                      const ModelCoordinates& coordinates, const Eigen::MatrixXd& metric, int count,
                      double* squared_reach) {
  const Eigen::MatrixXd offsets = OffsetsOf(results, coordinates);
  const Eigen::VectorXd lengths = SquaredLengths(offsets, metric);
  const std::vector<int> nearest = LeastFirst(lengths, count);
  ChosenResults selection{
      .inputs = {offsets(Eigen::all, nearest), lengths(nearest), KernelShape::kRationalQuadratic}};
  for (const int i : nearest) selection.results.push_back(results[i]);
  if (squared_reach != nullptr) {
    *squared_reach = nearest.size() < count ? kInfinity : kSquaredReach * lengths[nearest.back()];
  }
  return selection;
}

ChosenResults Around(std::span<const StepResult* const> results,
                     const ModelCoordinates& coordinates, const Eigen::MatrixXd& metric,
                     std::span<const StepResult* const> centers) {
  const Eigen::MatrixXd offsets = OffsetsOf(results, coordinates);
  const Eigen::MatrixXd center_offsets = OffsetsOf(centers, coordinates);
  // The squared distances, with a row for each center: c'Mc - 2 c'Mx + x'Mx.
  Eigen::MatrixXd distances = -2 * TransposedProduct(Product(metric, center_offsets), offsets);
  distances.colwise() += SquaredLengths(center_offsets, metric);
  distances.rowwise() += SquaredLengths(offsets, metric).transpose();
  Eigen::VectorXd lengths = distances.colwise().minCoeff().cwiseMax(0);
  // The centers come even before other results at their own points.
  for (int i = 0; i < results.size(); ++i) {
    if (std::ranges::find(centers, results[i]) != centers.end()) lengths[i] = -1;
  }
  const std::vector<int> nearest = LeastFirst(lengths, kMaxNeighbours);
  lengths = lengths.cwiseMax(0);
  ChosenResults selection{
      .inputs = {offsets(Eigen::all, nearest), lengths(nearest), KernelShape::kRationalQuadratic}};
  for (const int i : nearest) selection.results.push_back(results[i]);
  return selection;
}

ChosenResults Spread(std::span<const StepResult* const> best_first,
                     const ModelCoordinates& coordinates, int count) {
  const Eigen::MatrixXd offsets = OffsetsOf(best_first, coordinates);
  std::vector<int> kept;
  for (double gap = kLeastGap * std::sqrt(offsets.rows()); kept.empty() || kept.size() > count;
       gap *= kGapGrowth) {
    kept = Thinned(offsets, gap, count);
  }
  ChosenResults selection{.inputs = {offsets(Eigen::all, kept), Eigen::VectorXd::Zero(kept.size()),
                                     KernelShape::kMatern52}};
  for (const int i : kept) selection.results.push_back(best_first[i]);
  return selection;
}

// A trial is stopped once its distance from the best value is a few times the error of its guess.
// So that distance says how uncertain the guess is, up to a factor that the fit learns as the
// remote nugget (kernel.h). Full results have the weight zero.
Eigen::VectorXd GuessWeights(std::span<const StepResult* const> results,
                             std::span<const StepResult* const> usable) {
  const double best = std::ranges::min(usable, RanksBefore, &StepResult::outcome)->outcome.value;
  Eigen::VectorXd values(results.size());
  for (int i = 0; i < values.size(); ++i) values[i] = std::fmax(results[i]->outcome.value, best);
  const OutputUnits units(values);
  Eigen::VectorXd weights = Eigen::VectorXd::Zero(results.size());
  for (int i = 0; i < weights.size(); ++i) {
    if (!results[i]->outcome.stopped_early) continue;
    const bool has_guess = !std::isnan(results[i]->outcome.value);
    const double gap = has_guess ? std::asinh(units.Apply(values[i]) - units.Apply(best)) : 1;
    weights[i] = kGuessWeight * gap * gap;
  }
  return weights;
}

// Repeats a choice with the stopped results behind the usable ones, the best guess first.
template <typename Choose>
void AddGuesses(const Evidence& evidence, std::span<const StepResult* const> usable,
                const Choose& choose, ChosenResults& selection) {
  std::vector<const StepResult*> results = evidence.Stopped();
  if (results.empty()) return;
  std::ranges::stable_sort(results, {}, [](const StepResult* result) {
    return std::fmin(result->outcome.value, kInfinity);
  });
  results.insert(results.begin(), usable.begin(), usable.end());
  ChosenResults all = choose(results);
  all.inputs.remote_weights += GuessWeights(all.results, usable);
  selection.with_guesses = {std::move(all.results), std::move(all.inputs)};
}

}  // namespace

ChosenResults SelectNearest(const Evidence& evidence, const ModelCoordinates& coordinates,
                            const Eigen::MatrixXd& metric, bool noisy) {
  const int needed = kNeighbours + kNeighboursPerVariable * coordinates.space().dimension();
  const int count = std::min(noisy ? kNoisyNeighbourFactor * needed : needed, kMaxNeighbours);
  const std::vector<const StepResult*> usable = evidence.Usable();
  double squared_reach = 0;
  ChosenResults selection = Nearest(usable, coordinates, metric, count, &squared_reach);
  AddUnusableAndPending(evidence, coordinates, metric, squared_reach, selection);
  const auto choose = [&](const auto& all) {
    return Nearest(all, coordinates, metric, count, nullptr);
  };
  AddGuesses(evidence, usable, choose, selection);
  return selection;
}

ChosenResults SelectAround(const Evidence& evidence, const ModelCoordinates& coordinates,
                           const Eigen::MatrixXd& metric,
                           std::span<const StepResult* const> centers) {
  const std::vector<const StepResult*> usable = evidence.Usable();
  const auto choose = [&](const auto& all) { return Around(all, coordinates, metric, centers); };
  ChosenResults selection = choose(usable);
  AddUnusableAndPending(evidence, coordinates, metric, kInfinity, selection);
  AddGuesses(evidence, usable, choose, selection);
  return selection;
}

ChosenResults SelectSpread(const Evidence& evidence, const ModelCoordinates& coordinates,
                           std::span<const StepResult* const> best_first, int count) {
  const auto choose = [&](const auto& all) { return Spread(all, coordinates, count); };
  ChosenResults selection = choose(best_first);
  const int dimension = coordinates.dimension();
  AddUnusableAndPending(evidence, coordinates, Eigen::MatrixXd::Identity(dimension, dimension),
                        kInfinity, selection);
  AddGuesses(evidence, best_first, choose, selection);
  return selection;
}

}  // namespace natgrad
