#include "core/importance/effect_curve.h"

#include <algorithm>

#include "core/importance/region/inputs.h"
#include "core/linear/kernels.h"

namespace natgrad::importance {
namespace {

// Fixes the curve's free constant. It is negligible beside the weight of one draw, which is
// about 1.
constexpr double kRidge = 1e-6;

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

}  // namespace

EffectCurve FitEffectCurve(const Variable& variable, std::span<const double> knots,
                           std::span<const double> old_values, std::span<const double> new_values,
                           const Eigen::ArrayXd& changes) {
  EffectCurve curve{.heights = std::vector<double>(knots.size())};
  if (knots.size() < 2) return curve;
  const Eigen::MatrixXd before = KnotWeights(variable, knots, old_values);
  const Eigen::MatrixXd design = KnotWeights(variable, knots, new_values) - before;
  Eigen::MatrixXd normal = Eigen::MatrixXd::Identity(design.rows(), design.rows());
  AddOuterProducts(kRidge, 1, design, normal);
  if (!FactorInPlace(normal)) return curve;
  Eigen::MatrixXd heights = Product(design, changes.matrix());
  SolveFactored(normal, heights);
  heights.array() -= TransposedProduct(before, heights).mean();
  std::copy_n(heights.data(), heights.size(), curve.heights.begin());
  curve.variance = TransposedProduct(design, heights).array().square().mean() / 2;
  return curve;
}

}  // namespace natgrad::importance
