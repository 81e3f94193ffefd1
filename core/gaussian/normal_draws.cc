#include "core/gaussian/normal_draws.h"

#include <algorithm>

#include "core/linear/short_vectors.h"

namespace natgrad {
namespace {

// A memory limit on the size of a group times the dimension: its z and y take at most 6.4 MB.
constexpr int kMaxGroupCoordinates = 400'000;

}  // namespace

void NormalDraws::DrawWhitened(Random& random, int dimension, int group) {
  undrawn_ = std::clamp(kMaxGroupCoordinates / dimension, 1, std::min(group, kMaxOrthogonalized));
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
