#include "core/gaussian/selection.h"

#include <algorithm>
#include <cmath>

namespace natgrad {

int DefaultPopulation(int dimension) { return 4 + static_cast<int>(3 * std::log(dimension)); }

void Selection::Weigh(std::span<const double> by_rank, std::span<const ScoredSample> ranked) {
  mean_weights_.resize(ranked.size());
  shape_weights_.resize(ranked.size());
  shape_total_ = 0;
  for (int first = 0, end = 0; first < ranked.size(); first = end) {
    double positive = 0;
    double total = 0;
    do {
      positive += std::max(by_rank[end], 0.0);
      total += by_rank[end];
      ++end;
    } while (end < ranked.size() && !RanksBefore(ranked[first].outcome, ranked[end].outcome));
    for (int i = first; i < end; ++i) {
      mean_weights_[i] = positive / (end - first);
      // An injected sample gets no negative weight: the distribution did not produce its step, so a
      // bad result is no reason to shrink the distribution along that step.
      shape_weights_[i] = ranked[i].injected && total < 0 ? 0 : total / (end - first);
      shape_total_ += shape_weights_[i];
    }
  }
}

void Selection::SumSteps(std::span<const ScoredSample> ranked) {
  const Eigen::Index n = ranked.front().sample.step().size();
  step_.setZero(n);
  whitened_.setZero(n);
  double squares = 0;
  for (int i = 0; i < ranked.size() && mean_weights_[i] > 0; ++i) {
    step_ += mean_weights_[i] * ranked[i].sample.step();
    whitened_ += mean_weights_[i] * ranked[i].sample.whitened();
    squares += mean_weights_[i] * mean_weights_[i];
  }
  effective_count_ = 1 / squares;
  for (int i = 0; i < ranked.size(); ++i) {
    if (shape_weights_[i] >= 0) continue;
    constexpr double kZeroGuard = 1e-300;  // Keeps the quotient finite for z = 0.
    shape_weights_[i] *= n / (ranked[i].sample.whitened().squaredNorm() + kZeroGuard);
  }
}

}  // namespace natgrad
