#include "core/gaussian/normal_draws.h"

#include <algorithm>
#include <cmath>

namespace natgrad {
namespace {

constexpr int kMaxGroup = 64;
// Keeps a group within a few megabytes.
constexpr int kMaxGroupCoordinates = 400'000;

// Gram-Schmidt that keeps each column's length.
void Orthogonalize(Eigen::Ref<Eigen::MatrixXd> columns) {
  Eigen::Array<double, kMaxGroup, 1> squared_lengths;
  for (int i = 0; i < columns.cols(); ++i) {
    auto column = columns.col(i);
    squared_lengths[i] = column.squaredNorm();
    for (int j = 0; j < i; ++j) {
      if (squared_lengths[j] == 0) continue;
      column -= column.dot(columns.col(j)) / squared_lengths[j] * columns.col(j);
    }
    const double remainder = column.squaredNorm();
    if (remainder > 0) column *= std::sqrt(squared_lengths[i] / remainder);
  }
}

}  // namespace

void NormalDraws::DrawWhitened(Random& random, int dimension, int group) {
  undrawn_ = std::clamp(kMaxGroupCoordinates / dimension, 1, std::min(group, kMaxGroup));
  whitened_.resize(dimension, undrawn_);
  random.FillNormal(std::span<double>(whitened_.data(), whitened_.size()));
  for (int first = 0; first < undrawn_; first += dimension) {
    Orthogonalize(whitened_.middleCols(first, std::min(dimension, undrawn_ - first)));
  }
}

void NormalDraws::Transfer(Archive& archive) {
  archive(undrawn_);
  if (undrawn_ == 0) return;
  archive(whitened_, steps_);
  if (undrawn_ < 0 || undrawn_ > std::min(whitened_.cols(), steps_.cols())) archive.Reject();
}

}  // namespace natgrad
