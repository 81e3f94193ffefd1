#include "core/gaussian/encoding/choice_probabilities.h"

#include <algorithm>
#include <cmath>

namespace natgrad {
namespace {

// These constants are heuristics with no derivation. bench/mixed_targets.py measures their effect.

// With k options, the guessed one starts at 1/2 + 1/(2k).
constexpr double kGuessShare = 0.5;
// The learning rate is gain / sqrt(n + 1), up to a cap: the more variables share the credit for a
// result, the less it says about each. A noisy result says less still. A higher rate settles
// sooner, and more often on a wrong option.
constexpr double kMaxChoiceRate = 0.7;
constexpr double kChoiceRateGain = 1.5;
constexpr double kNoisyChoiceRateGain = 0.5;
// A choice with k options multiplies its escape probability by sqrt(k - 1) / 2, between 1 and this
// factor, so that each option of a long list is still tried.
constexpr double kMaxEscapeFactor = 3;

bool IsFreeChoice(const Variable& variable) {
  return variable.kind() == Variable::Kind::kUnordered && !variable.fixed();
}

// Gives `share` to one option, and divides the rest equally among all options.
std::vector<double> ProbabilitiesFavouring(int options, double option, double share) {
  std::vector<double> probabilities(options, (1 - share) / options);
  probabilities[static_cast<int>(option)] += share;
  return probabilities;
}

}  // namespace

ChoiceProbabilities::ChoiceProbabilities(const Space& space, double escape, bool noisy)
    : escape_(escape) {
  for (const int index : space.free_variables()) {
    const Variable& variable = space.variable(index);
    if (!IsFreeChoice(variable)) continue;
    const std::optional<double> guess = variable.initial();
    choices_.push_back({index, ProbabilitiesFavouring(variable.levels(), guess.value_or(0),
                                                      guess ? kGuessShare : 0)});
  }
  rate_ = std::min(kMaxChoiceRate, (noisy ? kNoisyChoiceRateGain : kChoiceRateGain) /
                                       std::sqrt(space.dimension() + 1));
}

int ChoiceProbabilities::OptionCount(const Space& space) {
  int count = 0;
  for (const Variable& variable : space.variables()) {
    if (IsFreeChoice(variable)) count += variable.levels();
  }
  return count;
}

void ChoiceProbabilities::Draw(Random& random, Point& point) const {
  for (const auto& [variable, probabilities] : choices_) {
    double rest = random.Uniform();
    int option = 0;
    while (option + 1 < probabilities.size() && rest >= probabilities[option]) {
      rest -= probabilities[option++];
    }
    point[variable] = option;
  }
}

void ChoiceProbabilities::SetMostLikely(Point& point) const {
  for (const auto& [variable, probabilities] : choices_) {
    point[variable] = std::ranges::max_element(probabilities) - probabilities.begin();
  }
}

std::vector<int> ChoiceProbabilities::OptionsIn(const Point& point) const {
  std::vector<int> options;
  options.reserve(choices_.size());
  for (const Marginal& choice : choices_)
    options.push_back(static_cast<int>(point[choice.variable]));
  return options;
}

void ChoiceProbabilities::Update(std::span<const ScoredSample> ranked,
                                 std::span<const double> weights) {
  for (int choice = 0; choice < choices_.size(); ++choice) {
    std::vector<double>& probabilities = choices_[choice].probabilities;
    for (double& probability : probabilities) probability *= 1 - rate_;
    for (int i = 0; i < ranked.size(); ++i) {
      probabilities[ranked[i].options[choice]] += rate_ * weights[i];
    }
    RaiseToFloor(probabilities);
  }
}

// Raises each probability to the floor, and scales down the excess of the others to keep the sum 1.
void ChoiceProbabilities::RaiseToFloor(std::vector<double>& probabilities) const {
  const double others = probabilities.size() - 1;
  const double floor = escape_ * std::clamp(std::sqrt(others) / 2, 1.0, kMaxEscapeFactor) / others;
  double above = 0;
  for (const double probability : probabilities) above += std::max(probability - floor, 0.0);
  const double scale = (1 - floor * probabilities.size()) / above;
  for (double& probability : probabilities) {
    probability = floor + scale * std::max(probability - floor, 0.0);
  }
}

void ChoiceProbabilities::Widen() {
  for (auto& [variable, probabilities] : choices_) {
    for (double& probability : probabilities) {
      probability += rate_ * (1.0 / probabilities.size() - probability);
    }
  }
}

void ChoiceProbabilities::Favour(std::span<const int> options, double share) {
  for (int choice = 0; choice < choices_.size(); ++choice) {
    std::vector<double>& probabilities = choices_[choice].probabilities;
    for (double& probability : probabilities) probability *= 1 - share;
    probabilities[options[choice]] += share;
    RaiseToFloor(probabilities);
  }
}

void ChoiceProbabilities::Reset() {
  for (auto& [variable, probabilities] : choices_) {
    std::ranges::fill(probabilities, 1.0 / probabilities.size());
  }
}

void ChoiceProbabilities::Transfer(Archive& archive) {
  for (Marginal& choice : choices_) archive(choice.probabilities);
}

}  // namespace natgrad
