#include "core/importance/model/held_out_set.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

namespace natgrad::importance {
namespace {

// A cell is negligible below this share of the mean cell. The number was not tuned.
constexpr double kLeastCellShare = 0.3;

// A ball is smaller than its cell's mean distance by this factor, so that in a discrete space the
// neighbours at exactly that distance stay.
constexpr double kBallShrinkage = 0.999;

// A fold withholds many balls at once, so their radii are only this share. With whole cells, right
// expansions failed the test on the tuning problems of bench/importance.py.
constexpr double kFoldBallShare = 0.3;

struct Cells {
  Eigen::ArrayXd apart;      // For each result, how many of the region's sites are nearest to it.
  Eigen::ArrayXd known;      // The sites that coincide with it are counted here instead.
  Eigen::ArrayXd distances;  // The sum of those sites' distances.
};

Cells FindCells(const Sites& results, const Sites& region, const SiteMetric& metric, bool noisy) {
  const Eigen::ArrayXd zeros = Eigen::ArrayXd::Zero(results.rows());
  Cells cells{zeros, zeros, zeros};
  for (int j = 0; j < region.rows(); ++j) {
    int nearest = 0;
    const double squared = metric.SquaredDistances(results, region.row(j)).minCoeff(&nearest);
    ++(squared == 0 && !noisy ? cells.known : cells.apart)[nearest];
    cells.distances[nearest] += std::sqrt(squared);
  }
  return cells;
}

}  // namespace

HeldOutSet::HeldOutSet(const Sites& results, const Eigen::VectorXd& values, const Sites& region,
                       SiteMetric metric, bool noisy)
    : metric_(std::move(metric)) {
  const Cells all = FindCells(results, region, metric_, noisy);
  const double least = kLeastCellShare * region.rows() / results.rows();
  for (int j = 0; j < results.rows(); ++j) {
    if (j == 0 || all.known[j] > 0 || all.apart[j] > least) representatives_.push_back(j);
  }
  sites_ = results(representatives_, Eigen::indexing::all);
  values_ = values(representatives_);

  const Cells cells = FindCells(sites_, region, metric_, noisy);
  held_out_weights_ = cells.apart / region.rows();
  known_weights_ = cells.known / region.rows();
  for (int j = 0; j < sites_.rows(); ++j) {
    const double radius = kBallShrinkage * cells.distances[j] / std::fmax(cells.apart[j], 1);
    balls_.push_back({sites_.row(j), radius * radius});
  }
  const Eigen::ArrayXd weights = held_out_weights_ + known_weights_;
  variance_ = (weights * (values_ - (weights * values_).sum()).square()).sum();
}

double HeldOutSet::MeanSquaredError(const AnovaProcess& process) const {
  const Eigen::ArrayXd held_out = process.PredictHeldOut(balls_, metric_);
  double error = (known_weights_ * (process.Means(sites_) - values_).square()).sum();
  for (int j = 0; j < values_.size(); ++j) {
    if (held_out_weights_[j] > 0) {
      error += held_out_weights_[j] * std::pow(held_out[j] - values_[j], 2);
    }
  }
  return error;
}

std::vector<HeldOutFold> HeldOutSet::Folds(const Sites& results, int count) const {
  const Eigen::ArrayXd weights = held_out_weights_ + known_weights_;
  std::vector<int> order(weights.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](int j) { return weights[j]; });
  std::vector<HeldOutFold> folds;
  for (int first = 0; first < std::min<int>(count, order.size()); ++first) {
    std::vector<int> held;
    for (int k = first; k < std::ssize(order); k += count) held.push_back(order[k]);
    Eigen::ArrayXd room = Eigen::ArrayXd::Ones(results.rows());
    for (const int j : held) {
      room = room.min(metric_.SquaredDistances(results, balls_[j].site) -
                      kFoldBallShare * kFoldBallShare * balls_[j].squared_radius);
    }
    std::vector<int> training;
    for (int j = 0; j < results.rows(); ++j) {
      if (room[j] > 0) training.push_back(j);
    }
    folds.push_back(
        {sites_(held, Eigen::indexing::all), values_(held), weights(held), std::move(training)});
  }
  return folds;
}

}  // namespace natgrad::importance
