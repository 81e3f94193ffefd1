#include "core/local/planning/selection.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/linear/kernels.h"

namespace natgrad {
namespace {

// How many results local models are fitted to. Noise needs more to average over.
constexpr int kNeighbours = 10;
constexpr int kNeighboursPerVariable = 7;
constexpr int kNoisyNeighbourFactor = 3;
constexpr int kMaxNeighbours = 140;

// Between the results of a global model, in each coordinate: about 1% of a range.
constexpr double kLeastGap = 0.05;

constexpr int kMaxVoids = 60;
constexpr int kMaxPending = 48;

// Void results and points in flight matter up to twice as far out as the results that are fitted.
constexpr double kSquaredReach = 4;

Eigen::MatrixXd OffsetsOf(std::span<const Point* const> points,
                          const ModelCoordinates& coordinates) {
  Eigen::MatrixXd offsets(coordinates.dimension(), points.size());
  for (int i = 0; i < points.size(); ++i) offsets.col(i) = coordinates.Offset(*points[i]);
  return offsets;
}

Eigen::MatrixXd OffsetsOf(std::span<const Finding* const> findings,
                          const ModelCoordinates& coordinates) {
  std::vector<const Point*> points;
  for (const Finding* finding : findings) points.push_back(&finding->point());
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

void AddVoidsAndPending(const Evidence& evidence, const ModelCoordinates& coordinates,
                        const Eigen::MatrixXd& metric, double squared_reach,
                        ChosenResults& selection) {
  const auto nearest = [&](std::span<const Point* const> points, int count) -> Eigen::MatrixXd {
    const Eigen::MatrixXd offsets = OffsetsOf(points, coordinates);
    return offsets(Eigen::all, LeastFirst(SquaredLengths(offsets, metric), count, squared_reach));
  };
  std::vector<const Point*> voids;
  for (const Finding& finding : evidence.findings()) {
    if (evidence.IsVoid(finding.outcome)) voids.push_back(&finding.point());
  }
  selection.voids = nearest(voids, kMaxVoids);
  std::vector<const Point*> pending;
  for (const auto& [ticket, step] : evidence.flights()) pending.push_back(&step.point);
  selection.pending = nearest(pending, kMaxPending);
}

// The first columns that keep `gap` from each other, up to one more than `count`.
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
  const std::vector<const Finding*> usable = evidence.Usable();
  const Eigen::MatrixXd offsets = OffsetsOf(usable, coordinates);
  const Eigen::VectorXd lengths = SquaredLengths(offsets, metric);
  const std::vector<int> nearest = LeastFirst(lengths, count);
  ChosenResults selection{
      .inputs = {offsets(Eigen::all, nearest), lengths(nearest), KernelShape::kRationalQuadratic}};
  for (const int i : nearest) selection.findings.push_back(usable[i]);
  const double reach = nearest.size() < count ? kInfinity : kSquaredReach * lengths[nearest.back()];
  AddVoidsAndPending(evidence, coordinates, metric, reach, selection);
  return selection;
}

ChosenResults SelectSpread(const Evidence& evidence, const ModelCoordinates& coordinates,
                           std::span<const Finding* const> best_first, int count) {
  const Eigen::MatrixXd offsets = OffsetsOf(best_first, coordinates);
  std::vector<int> kept;
  for (double gap = kLeastGap * std::sqrt(offsets.rows()); kept.empty() || kept.size() > count;
       gap *= 1.5) {
    kept = Thinned(offsets, gap, count);
  }
  ChosenResults selection{.inputs = {offsets(Eigen::all, kept), Eigen::VectorXd::Zero(kept.size()),
                                     KernelShape::kMatern52}};
  for (const int i : kept) selection.findings.push_back(best_first[i]);
  AddVoidsAndPending(evidence, coordinates,
                     Eigen::MatrixXd::Identity(offsets.rows(), offsets.rows()), kInfinity,
                     selection);
  return selection;
}

}  // namespace natgrad
