#include "core/gaussian/encoding/choice_probabilities.h"

#include <algorithm>
#include <cmath>

namespace natgrad {
namespace {

constexpr double kGuessShare = 0.5;
constexpr double kMaxChoiceRate = 0.7;

bool IsFreeChoice(const Variable& variable) {
  return variable.kind() == Variable::Kind::kUnordered && !variable.fixed();
}

// Equal probabilities, after `share` has been set aside for one option.
std::vector<double> Leaning(int options, double option, double share) {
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
    choices_.push_back(
        {index, Leaning(variable.levels(), guess.value_or(0), guess ? kGuessShare : 0)});
  }
  // The more variables share the credit for a result, the less it says about each.
  // Noise says less still.
  rate_ = std::min(kMaxChoiceRate, (noisy ? 0.5 : 1.5) / std::sqrt(space.dimension() + 1));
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

void ChoiceProbabilities::RaiseToFloor(std::vector<double>& probabilities) const {
  const double others = probabilities.size() - 1;
  const double floor = escape_ * std::clamp(std::sqrt(others) / 2, 1.0, 3.0) / others;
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
