#include "core/boolean/exact/weighted_fit.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "core/boolean/exact/walsh.h"
#include "core/linear/kernels.h"

namespace natgrad {
namespace {

// The entries are ratios of small whole numbers, so anything below this is rounding error.
constexpr double kLeastPivot = 1e-8;

// Gauss-Jordan elimination on the columns, through the states in the order of falling weight.
// Afterward column j is 1 at the state anchors[j], and 0 at the other anchors and at every heavier
// state. The rows after the states take part, but are never anchors.
std::vector<int> AnchorColumns(std::span<const double> log_weights, Eigen::MatrixXd& design) {
  std::vector<int> heaviest_first(log_weights.size());
  std::iota(heaviest_first.begin(), heaviest_first.end(), 0);
  std::ranges::stable_sort(heaviest_first, {}, [&](int state) { return -log_weights[state]; });

  const int columns = design.cols();
  std::vector<int> anchors;
  for (const int state : heaviest_first) {
    const int next = anchors.size();
    if (next == columns) break;
    auto open = design.row(state).tail(columns - next);
    int pivot = 0;
    if (open.cwiseAbs().maxCoeff(&pivot) < kLeastPivot) {
      open.setZero();
      continue;
    }
    design.col(next).swap(design.col(next + pivot));
    design.col(next) /= double{design(state, next)};
    for (int column = 0; column < columns; ++column) {
      const double entry = design(state, column);
      if (column != next && entry != 0) design.col(column) -= entry * design.col(next);
    }
    anchors.push_back(state);
  }
  return anchors;
}

}  // namespace

Eigen::VectorXd WeightedFit(std::span<const uint32_t> masks, std::span<const double> values,
                            std::span<const double> log_weights) {
  const int states = values.size();
  const int size = masks.size();
  // The identity below the states records how the columns were combined.
  Eigen::MatrixXd design = Eigen::MatrixXd::Zero(states + size, size + 1);
  for (int column = 0; column <= size; ++column) {
    const uint32_t mask = column < size ? masks[column] : 0;
    for (int state = 0; state < states; ++state) design(state, column) = SignAt(mask, state);
    if (column < size) design(states + column, column) = 1;
  }
  const std::vector<int> anchors = AnchorColumns(log_weights, design);

  // Each normal equation is divided by its anchor's weight, which is the largest in it.
  Eigen::MatrixXd weighted = design.topRows(states);
  for (int column = 0; column <= size; ++column) {
    for (int state = 0; state < states; ++state) {
      double& entry = weighted(state, column);
      if (entry != 0) entry *= std::exp(log_weights[state] - log_weights[anchors[column]]);
    }
  }
  Eigen::VectorXd fit_at_anchors =
      TransposedProduct(weighted, Eigen::Map<const Eigen::MatrixXd>(values.data(), states, 1));
  SolveSquare(TransposedProduct(weighted, design.topRows(states)), fit_at_anchors);
  return Product(design.bottomRows(size), fit_at_anchors);
}

}  // namespace natgrad
