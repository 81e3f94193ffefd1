#include "core/local/planning/models/selection.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/linear/kernels.h"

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

}  // namespace

ChosenResults SelectNearest(const Evidence& evidence, const ModelCoordinates& coordinates,
                            const Eigen::MatrixXd& metric, bool noisy) {
  const int needed = kNeighbours + kNeighboursPerVariable * coordinates.space().dimension();
  const int count = std::min(noisy ? kNoisyNeighbourFactor * needed : needed, kMaxNeighbours);
  const std::vector<const StepResult*> usable = evidence.Usable();
  const Eigen::MatrixXd offsets = OffsetsOf(usable, coordinates);
  const Eigen::VectorXd lengths = SquaredLengths(offsets, metric);
  const std::vector<int> nearest = LeastFirst(lengths, count);
  ChosenResults selection{
      .inputs = {offsets(Eigen::all, nearest), lengths(nearest), KernelShape::kRationalQuadratic}};
  for (const int i : nearest) selection.results.push_back(usable[i]);
  const double reach = nearest.size() < count ? kInfinity : kSquaredReach * lengths[nearest.back()];
  AddUnusableAndPending(evidence, coordinates, metric, reach, selection);
  return selection;
}

ChosenResults SelectAround(const Evidence& evidence, const ModelCoordinates& coordinates,
                           const Eigen::MatrixXd& metric,
                           std::span<const StepResult* const> centers) {
  const std::vector<const StepResult*> usable = evidence.Usable();
  const Eigen::MatrixXd offsets = OffsetsOf(usable, coordinates);
  const Eigen::MatrixXd center_offsets = OffsetsOf(centers, coordinates);
  // The squared distances, with a row for each center: c'Mc - 2 c'Mx + x'Mx.
  Eigen::MatrixXd distances = -2 * TransposedProduct(Product(metric, center_offsets), offsets);
  distances.colwise() += SquaredLengths(center_offsets, metric);
  distances.rowwise() += SquaredLengths(offsets, metric).transpose();
  Eigen::VectorXd lengths = distances.colwise().minCoeff().cwiseMax(0);
  // The centers come even before other results at their own points.
  for (int i = 0; i < usable.size(); ++i) {
    if (std::ranges::find(centers, usable[i]) != centers.end()) lengths[i] = -1;
  }
  const std::vector<int> nearest = LeastFirst(lengths, kMaxNeighbours);
  lengths = lengths.cwiseMax(0);
  ChosenResults selection{
      .inputs = {offsets(Eigen::all, nearest), lengths(nearest), KernelShape::kRationalQuadratic}};
  for (const int i : nearest) selection.results.push_back(usable[i]);
  AddUnusableAndPending(evidence, coordinates, metric, kInfinity, selection);
  return selection;
}

ChosenResults SelectSpread(const Evidence& evidence, const ModelCoordinates& coordinates,
                           std::span<const StepResult* const> best_first, int count) {
  const Eigen::MatrixXd offsets = OffsetsOf(best_first, coordinates);
  std::vector<int> kept;
  for (double gap = kLeastGap * std::sqrt(offsets.rows()); kept.empty() || kept.size() > count;
       gap *= kGapGrowth) {
    kept = Thinned(offsets, gap, count);
  }
  ChosenResults selection{.inputs = {offsets(Eigen::all, kept), Eigen::VectorXd::Zero(kept.size()),
                                     KernelShape::kMatern52}};
  for (const int i : kept) selection.results.push_back(best_first[i]);
  AddUnusableAndPending(evidence, coordinates,
                        Eigen::MatrixXd::Identity(offsets.rows(), offsets.rows()), kInfinity,
                        selection);
  return selection;
}

}  // namespace natgrad
