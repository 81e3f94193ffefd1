#include "core/gaussian/encoding/encoding.h"

#include <algorithm>

namespace natgrad {
namespace {

// These constants are heuristics with no derivation. bench/mixed_targets.py measures their effect.
// A stronger pull towards the elite keeps more good changes, and finds more local optima.

// Each update moves the mean this share of the way to the elite.
constexpr double kElitePull = 0.3;
// Above this population the pull weakens in proportion. A large population is meant to average over
// local optima, which following one sample would defeat.
constexpr double kSmallPopulation = 16;
// The share of each choice's probability that moves to the option of a new elite.
constexpr double kEliteOptionShare = 0.4;
// The elite is replaced after this many generations, even by a worse sample. One that stays
// unbeaten for longer probably lies in a basin too narrow for the search.
constexpr int kMaxEliteAge = 8;
// The longest step of a centered sample, in multiples of MaxInjectedLength.
constexpr double kMaxCenteredLength = 2;

bool HasFreeDiscreteVariable(const Space& space) {
  return std::ranges::any_of(space.free_variables(),
                             [&](int index) { return space.variable(index).discrete(); });
}

}  // namespace

Encoding::Encoding(const Space& space, bool noisy)
    : conditions_(space.conditions()),
      coordinates_(space),
      choices_(space, EscapeProbability(space), noisy),
      continuous_step_(coordinates_.has_levels() ? coordinates_.ContinuousCoordinates()
                                                 : std::vector<int>()),
      parameter_count_(coordinates_.dimension() + ChoiceProbabilities::OptionCount(space)),
      uses_discrete_rules_(!noisy && HasFreeDiscreteVariable(space)) {}

Point Encoding::Decode(const Eigen::Ref<const Eigen::VectorXd>& position, Random& random) const {
  Point point = coordinates_.ToPoint(position);
  choices_.Draw(random, point);
  if (held_) point[held_->variable] = held_->value;
  return point;
}

void Encoding::UpdateElite(const ScoredSample& best) {
  if (!uses_discrete_rules_ || best.outcome.failed) return;
  if (elite_ && ++elite_->age <= kMaxEliteAge && !RanksBefore(best.outcome, elite_->outcome))
    return;
  elite_ = Elite{best.sample.position(), best.outcome};
  if (held_) coordinates_.SetLevel(held_->variable, held_->value, elite_->position);
  coordinates_.Center(elite_->position);
}

void Encoding::Update(std::span<ScoredSample> ranked, Strategy& strategy) {
  if (IsFlat(ranked)) {
    strategy.Update(ranked);
    return choices_.Widen();
  }
  const bool centering = uses_discrete_rules_ && coordinates_.has_levels();
  if (centering) CenterSelected(ranked, strategy);
  strategy.Update(ranked);
  if (centering) continuous_step_.Adapt(ranked, 1.0 * settled_ / dimension(), strategy);
  choices_.Update(ranked, strategy.mean_weights());
  if (!elite_) return;
  const double pull = kElitePull * std::min(1.0, kSmallPopulation / ranked.size());
  strategy.set_mean(strategy.mean() + pull * (elite_->position - strategy.mean()));
  if (elite_->age == 0) choices_.Favour(ranked.front().options, kEliteOptionShare);
}

// Moves the better half of the samples to the centers of their levels. The worse half stays as
// drawn: most of those samples changed a level, and with negative weights their long centered steps
// would shrink the covariance against the very changes that the margin preserves.
void Encoding::CenterSelected(std::span<ScoredSample> ranked, const Strategy& strategy) const {
  for (ScoredSample& scored : ranked.first(ranked.size() / 2)) {
    auto position = scored.sample.mutable_position();
    if (held_) coordinates_.SetLevel(held_->variable, held_->value, position);
    coordinates_.Center(position);
    strategy.Locate(scored.sample, kMaxCenteredLength * MaxInjectedLength(dimension()));
  }
}

void Encoding::Confine(Strategy& strategy) {
  Eigen::VectorXd mean = strategy.mean();
  Eigen::VectorXd deviations = strategy.Deviations();
  if (held_) {
    const std::optional<int> at = coordinates_.SetLevel(held_->variable, held_->value, mean);
    if (at) deviations[*at] = 0;
  }
  settled_ = coordinates_.Confine(mean, deviations);
  coordinates_.Recenter(mean);
  strategy.set_mean(mean);
  strategy.SetDeviations(deviations);
}

void Encoding::Reset() {
  choices_.Reset();
  continuous_step_.Reset();
  elite_.reset();
  held_.reset();
}

bool Encoding::ContinuousBelow(const Strategy& strategy, double tolerance) const {
  Eigen::VectorXd deviations = strategy.Deviations();
  if (!conditions_.empty()) {
    Point center = coordinates_.ToPoint(strategy.mean());
    choices_.SetMostLikely(center);
    if (held_) center[held_->variable] = held_->value;
    const std::vector<bool> inactive = conditions_.InactiveVariables(center);
    const std::vector<int> continuous = coordinates_.ContinuousCoordinates();
    const auto is_inactive = [&](int at) { return inactive[coordinates_.variables()[at]]; };
    // Without an active one, only the results can tell when the run has converged.
    if (std::ranges::all_of(continuous, is_inactive)) return false;
    for (const int at : continuous) {
      if (is_inactive(at)) deviations[at] = 0;
    }
  }
  return coordinates_.ContinuousBelow(deviations, tolerance);
}

Distribution Encoding::Describe(const Strategy& strategy) const {
  Distribution distribution{.center = coordinates_.ToPoint(strategy.mean()),
                            .marginals = choices_.marginals()};
  choices_.SetMostLikely(*distribution.center);
  if (!coordinates_.variables().empty()) {
    distribution.gaussian = strategy.Summarize();
    distribution.gaussian->variables = coordinates_.variables();
    // The mean may lie in a mirror image of the space, where correlations have the opposite sign.
    const Eigen::VectorXd directions = coordinates_.Directions(strategy.mean());
    std::vector<double>& correlations = distribution.gaussian->correlations;
    for (int i = 0; i < std::ssize(correlations); ++i) {
      correlations[i] *= directions[i / dimension()] * directions[i % dimension()];
    }
  }
  return distribution;
}

}  // namespace natgrad
