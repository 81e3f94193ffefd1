#include "core/importance/effect_curve.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/importance/region/inputs.h"
#include "core/linear/kernels.h"

namespace natgrad::importance {
namespace {

// Fixes the height of a knot without draws. It is negligible beside the weight of one draw, which
// is about 1.
constexpr double kRidge = 1e-6;

// The roughness is made of differences of this order, so that a parabola has none. Its weight is a
// power of ten, from one that leaves the heights free to one that allows little but a parabola.
constexpr int kRoughnessOrder = 3;
constexpr int kLeastSmoothingPower = -3;
constexpr int kGreatestSmoothingPower = 6;

// The weights of the knots in the curve's height at each value, with a column for each value. The
// curve goes on straight beyond its ends.
Eigen::MatrixXd KnotWeights(const Variable& variable, std::span<const double> knots,
                            std::span<const double> values) {
  Eigen::MatrixXd weights = Eigen::MatrixXd::Zero(std::ssize(knots), std::ssize(values));
  for (int j = 0; j < std::ssize(values); ++j) {
    const int above =
        std::upper_bound(knots.begin() + 1, knots.end() - 1, values[j]) - knots.begin();
    const double start = ToOwnScale(variable, knots[above - 1]);
    const double length = ToOwnScale(variable, knots[above]) - start;
    const double share = length > 0 ? (ToOwnScale(variable, values[j]) - start) / length : 0;
    weights(above - 1, j) = 1 - share;
    weights(above, j) = share;
  }
  return weights;
}

// A row for each divided difference of the heights, in units of the mean step between knots.
Eigen::MatrixXd Differences(const Variable& variable, std::span<const double> knots) {
  const int count = std::ssize(knots);
  if (variable.kind() == Variable::Kind::kUnordered || count <= kRoughnessOrder) return {};
  const auto place = [&](int k) { return ToOwnScale(variable, knots[k]); };
  const double step = (place(count - 1) - place(0)) / (count - 1);
  Eigen::MatrixXd rows = Eigen::MatrixXd::Identity(count, count);
  for (int order = 1; order <= kRoughnessOrder; ++order) {
    for (int k = 0; k + order < count; ++k) {
      rows.row(k) = (rows.row(k + 1) - rows.row(k)) * order * step / (place(k + order) - place(k));
    }
  }
  if (!rows.allFinite()) return {};
  return rows.topRows(count - kRoughnessOrder);
}

// Penalizes the roughness with the weight that has the greatest marginal likelihood.
Eigen::VectorXd SmoothHeights(const Eigen::MatrixXd& design, const Eigen::VectorXd& changes,
                              const Eigen::MatrixXd& differences) {
  // The ones fix the curve's free constant.
  Eigen::MatrixXd normal = Eigen::MatrixXd::Ones(design.rows(), design.rows());
  normal.diagonal().array() += kRidge;
  AddOuterProducts(1, 1, design, normal);
  const Eigen::VectorXd moments = Product(design, changes);
  Eigen::VectorXd best = Eigen::VectorXd::Zero(design.rows());
  double least_loss = std::numeric_limits<double>::infinity();
  for (int power = kLeastSmoothingPower; power <= kGreatestSmoothingPower; ++power) {
    const double weight = std::pow(10, power);
    Eigen::MatrixXd factor = normal;
    if (differences.size() > 0) AddOuterProducts(1, weight, differences.transpose(), factor);
    if (!FactorInPlace(factor)) continue;
    Eigen::MatrixXd heights = moments;
    SolveFactored(factor, heights);
    const double misfit = std::max(changes.squaredNorm() - moments.dot(heights.col(0)), 0.0);
    const double loss = changes.size() * std::log(misfit) +
                        2 * factor.diagonal().array().log().sum() -
                        differences.rows() * std::log(weight);
    if (loss >= least_loss) continue;
    least_loss = loss;
    best = heights;
  }
  return best;
}

}  // namespace

EffectCurve FitEffectCurve(const Variable& variable, std::span<const double> knots,
                           std::span<const double> old_values, std::span<const double> new_values,
                           const Eigen::ArrayXd& changes) {
  EffectCurve curve{.heights = std::vector<double>(knots.size())};
  if (knots.size() < 2) return curve;
  const Eigen::MatrixXd before = KnotWeights(variable, knots, old_values);
  const Eigen::MatrixXd design = KnotWeights(variable, knots, new_values) - before;
  Eigen::VectorXd heights = SmoothHeights(design, changes, Differences(variable, knots));
  heights.array() -= TransposedProduct(before, heights).mean();
  std::copy_n(heights.data(), heights.size(), curve.heights.begin());
  curve.variance = TransposedProduct(design, heights).array().square().mean() / 2;
  return curve;
}

}  // namespace natgrad::importance
