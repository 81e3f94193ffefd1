#include "core/importance/sobol_effects.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "core/importance/effect_curve.h"
#include "core/linear/kernels.h"

namespace natgrad::importance {
namespace {

// With this many knots, a curve misses about 0.1% of the variance of two periods of a sine.
constexpr int kCurveKnots = 21;

// How many draws estimate the error of a total effect. They are costly, so their number times that
// of the coordinates is limited too.
constexpr int kMostErrorDraws = 48;
constexpr int kErrorDrawsTimesCoordinates = 768;

// The models' total effects are compared on at most this many sites, which bounds the time.
constexpr int kRivalSites = 1024;

// What is kept of an input's redrawn points.
struct Draws {
  std::vector<double> old_values;  // These two are of its first variable.
  std::vector<double> new_values;
  std::vector<bool> swapped;
};

Move MoveBetween(const Sites& before, const Sites& after) {
  Move move;
  for (int i = 0; i < before.cols(); ++i) {
    if (before.col(i) != after.col(i)) move.coordinates.push_back(i);
  }
  move.values = after(Eigen::indexing::all, move.coordinates);
  return move;
}

std::vector<double> ValuesAt(const std::vector<Point>& points, int position) {
  std::vector<double> values;
  values.reserve(points.size());
  for (const Point& point : points) values.push_back(point[position]);
  return values;
}

// Partners swap their values of the group, so its own effect changes them by opposite amounts,
// while its interactions are uncorrelated. The variance comes from the same pairs, which cancels
// much of the sampling error.
void SetGroupEffects(const Region& region, const std::vector<bool>& swapped,
                     const Eigen::ArrayXd& means, const Eigen::ArrayXd& changes, Effect& effect) {
  double variance = 0;
  double opposed = 0;
  double mutual = 0;
  for (int j = 0; j < means.size(); ++j) {
    const int partner = region.partner(j);
    variance += std::pow(means[j] - means[partner], 2) / 2 / means.size();
    opposed -= changes[j] * changes[partner];
    mutual += swapped[j] && swapped[partner] ? 1 : 0;
  }
  if (mutual == 0 || variance == 0) return;
  effect.total = changes.square().sum() / 2 / std::ranges::count(swapped, true) / variance;
  effect.main = opposed / 2 / mutual / variance;
}

// To first order, an error of the model changes a total effect by a linear functional of that
// error, whose variance the posterior gives. The second order is added as a bias, since it is all
// that is left where the model sees no effect. `offsets` are the means less their average.
double ErrorOfTotal(const RegionModel& model, const Sites& sites, const Move& move,
                    const Eigen::ArrayXd& offsets, const Eigen::ArrayXd& changes, double total) {
  if (move.coordinates.empty()) return 0;
  const int count = std::min<int>(kMostErrorDraws, kErrorDrawsTimesCoordinates / sites.cols());
  Sites both(2 * count, sites.cols());
  both << sites.topRows(count), sites.topRows(count);
  both.bottomRows(count)(Eigen::indexing::all, move.coordinates) = move.values.topRows(count);
  const Eigen::MatrixXd covariance = model.surrogate->Covariance(both);

  const Eigen::ArrayXd change = changes.head(count);
  const Eigen::ArrayXd offset = offsets.head(count);
  Eigen::VectorXd functional(2 * count);
  functional << -change - total * offset, change - total * (offset + change);
  const double linear = functional.dot(Product(covariance, functional).col(0)) / (count * count);
  const double of_changes = covariance.trace() / 2 - covariance.diagonal(count).sum();
  const double of_variance = covariance.trace() / 2 - covariance.mean() * count;
  const double bias = (of_changes - total * of_variance) / count;
  const double widening = model.overconfidence;
  return std::hypot(widening * std::sqrt(std::max(linear, 0.0)), widening * widening * bias) /
         offsets.square().mean();
}

// `means` is as MeansAfterMoves gives it.
Eigen::ArrayXd TotalEffects(const Eigen::ArrayXXd& means) {
  const Eigen::ArrayXd before = means.col(0);
  const Eigen::ArrayXXd changes = means.rightCols(means.cols() - 1).colwise() - before;
  const double variance = (before - before.mean()).square().mean();
  if (variance == 0) return Eigen::ArrayXd::Zero(changes.cols());
  return changes.square().colwise().mean().transpose() / 2 / variance;
}

// For each move, the weighted root mean square by which the rivals' total effects differ from the
// model's own.
Eigen::ArrayXd SpreadOfRivals(const RegionModel& model, const Sites& sites, std::vector<Move> moves,
                              const Eigen::ArrayXXd& means) {
  const int count = std::min<int>(kRivalSites, sites.rows());
  for (Move& move : moves) move.values = move.values.topRows(count).eval();
  const Eigen::ArrayXd own = TotalEffects(means.topRows(count));
  Eigen::ArrayXd squares = Eigen::ArrayXd::Zero(own.size());
  for (const auto& [surrogate, weight] : model.rivals) {
    const Eigen::ArrayXd totals =
        TotalEffects(surrogate->MeansAfterMoves(sites.topRows(count), moves));
    squares += weight * (totals - own).square();
  }
  return squares.sqrt();
}

}  // namespace

void EstimateEffects(const RegionModel& model, double scale, const Region& region,
                     const SiteCoordinates& coordinates, RegionEffects& found) {
  const Sites sites = coordinates.SitesOf(region.points());
  const int count = std::ssize(region.inputs());
  std::vector<Move> moves;
  std::vector<Draws> draws;
  for (int i = 0; i < count; ++i) {
    RedrawnPoints redrawn = region.Redraw(i);
    const int position = region.inputs()[i].positions[0];
    moves.push_back(MoveBetween(sites, coordinates.SitesOf(redrawn.points)));
    draws.push_back({ValuesAt(region.points(), position), ValuesAt(redrawn.points, position),
                     std::move(redrawn.swapped)});
  }
  const Eigen::ArrayXXd means = model.surrogate->MeansAfterMoves(sites, moves);
  const double average = means.col(0).mean();
  const Eigen::ArrayXd offsets = means.col(0) - average;
  const double variance = offsets.square().mean();
  found.deviation = scale * std::sqrt(variance);
  const Eigen::ArrayXd spread = SpreadOfRivals(model, sites, moves, means);

  for (int i = 0; i < count; ++i) {
    const Input& input = region.inputs()[i];
    const Eigen::ArrayXd changes = means.col(1 + i) - means.col(0);
    Effect& effect = found.effects.emplace_back(Effect{.name = input.name});
    if (input.is_group) {
      SetGroupEffects(region, draws[i].swapped, offsets, changes, effect);
    } else {
      const int position = input.positions[0];
      effect.axis = Axis{position, region.AxisOf(position, kCurveKnots)};
      const EffectCurve curve =
          FitEffectCurve(region.space().variable(position), effect.axis->values,
                         draws[i].old_values, draws[i].new_values, changes);
      for (const double height : curve.heights) effect.means.push_back(scale * (average + height));
      effect.total = changes.square().mean() / 2 / variance;
      effect.main = curve.variance / variance;
    }
    effect.total = std::min(effect.total, 1.0);
    effect.main = std::clamp(effect.main, 0.0, effect.total);
    effect.total_error =
        std::hypot(ErrorOfTotal(model, sites, moves[i], offsets, changes, effect.total), spread[i]);
  }
  std::ranges::stable_sort(found.effects, std::greater(), &Effect::total);
}

}  // namespace natgrad::importance
