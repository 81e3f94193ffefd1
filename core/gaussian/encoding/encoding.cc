#include "core/gaussian/encoding/encoding.h"

namespace natgrad {

Encoding::Encoding(const Space& space)
    : coordinates_(space),
      choices_(space, EscapeProbability(space)),
      parameter_count_(coordinates_.dimension() + ChoiceProbabilities::OptionCount(space)) {}

Point Encoding::Decode(const Eigen::Ref<const Eigen::VectorXd>& position, Random& random) const {
  Point point = coordinates_.ToPoint(position);
  choices_.Draw(random, point);
  return point;
}

void Encoding::Update(std::span<ScoredSample> ranked, Strategy& strategy) {
  strategy.Update(ranked);
  if (IsFlat(ranked)) {
    choices_.Widen();
  } else {
    choices_.Update(ranked, strategy.mean_weights());
  }
}

void Encoding::Confine(Strategy& strategy) const {
  Eigen::VectorXd mean = strategy.mean();
  Eigen::VectorXd deviations = strategy.Deviations();
  coordinates_.Confine(mean, deviations);
  strategy.set_mean(mean);
  strategy.SetDeviations(deviations);
}

Distribution Encoding::Describe(const Strategy& strategy) const {
  Distribution distribution{.center = coordinates_.ToPoint(strategy.mean()),
                            .marginals = choices_.marginals()};
  choices_.SetMostLikely(*distribution.center);
  if (!coordinates_.variables().empty()) {
    distribution.gaussian = strategy.Summarize();
    distribution.gaussian->variables = coordinates_.variables();
  }
  return distribution;
}

}  // namespace natgrad
