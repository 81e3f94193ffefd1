#include "core/igo/categorical_family.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "core/support/archive.h"

namespace natgrad {
namespace {

// Raises each probability to `least`, and scales down the excess of the others to keep the sum 1.
void RaiseToLeast(double least, std::vector<double>& probabilities) {
  double excess = 0;
  for (double& probability : probabilities) {
    probability = std::max(probability - least, 0.0);
    excess += probability;
  }
  const double room = std::max(1 - least * probabilities.size(), 0.0);
  for (double& probability : probabilities) {
    probability = least + (excess > 0 ? room * probability / excess : 0);
  }
}

class CategoricalFamily final : public IgoFamily {
 public:
  CategoricalFamily(Space space, double margin, bool from_initial)
      : space_(std::move(space)), margin_(margin) {
    // The probability that a variable leaves its first guess. With n variables, a sample differs
    // from the guess in about 2 sqrt(n) of them, and in a quarter at most. This is a heuristic:
    // fewer changes keep more of a good guess, and leave a bad one more slowly.
    const double change_probability =
        2 / std::sqrt(std::max<double>(space_.free_variables().size(), 64));
    for (const int position : space_.free_variables()) {
      const Variable& variable = space_.variable(position);
      std::vector<double> probabilities(variable.levels(), 1.0 / variable.levels());
      if (from_initial && variable.initial()) {
        std::ranges::fill(probabilities, change_probability / (variable.levels() - 1));
        probabilities[variable.NearestLevel(*variable.initial())] = 1 - change_probability;
      }
      marginals_.push_back({position, std::move(probabilities)});
    }
  }

  Point Sample(Random& random) const override {
    return PointWith([&](const std::vector<double>& probabilities) {
      double rest = random.Uniform();
      size_t level = 0;
      for (; level + 1 < probabilities.size() && rest >= probabilities[level]; ++level) {
        rest -= probabilities[level];
      }
      return level;
    });
  }

  Levels LevelsOf(const Point& point) const override {
    static_assert(kMaxCategoricalLevels <= UINT16_MAX);
    Levels levels;
    levels.reserve(marginals_.size());
    for (const int position : space_.free_variables()) {
      levels.push_back(space_.variable(position).NearestLevel(point[position]));
    }
    return levels;
  }

  void Step(std::span<const Levels> points, std::span<const double> weights) override {
    const double total_weight = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (size_t free = 0; free < marginals_.size(); ++free) {
      std::vector<double>& probabilities = marginals_[free].probabilities;
      for (double& probability : probabilities) probability *= 1 - total_weight;
      for (size_t i = 0; i < points.size(); ++i) {
        if (weights[i] != 0) probabilities[points[i][free]] += weights[i];
      }
      RaiseToLeast(margin_ / (std::ssize(probabilities) - 1), probabilities);
    }
  }

  void Describe(Distribution& distribution) const override {
    distribution.marginals = marginals_;
    distribution.center = PointWith([](const std::vector<double>& probabilities) {
      return std::ranges::max_element(probabilities) - probabilities.begin();
    });
  }

  void Transfer(Archive& archive) override {
    for (auto& [position, probabilities] : marginals_) {
      archive(probabilities);
      if (std::ssize(probabilities) != space_.variable(position).levels()) return archive.Reject();
    }
  }

 private:
  // Builds a point in which `choose_level` picks each free variable's level from its probabilities.
  template <typename ChooseLevel>
  Point PointWith(const ChooseLevel& choose_level) const {
    Point point;
    point.reserve(space_.size());
    for (const Variable& variable : space_.variables()) point.push_back(variable.lower());
    for (const auto& [position, probabilities] : marginals_) {
      point[position] = space_.variable(position).Value(choose_level(probabilities));
    }
    return point;
  }

  const Space space_;
  const double margin_;
  std::vector<Marginal> marginals_;
};

}  // namespace

bool IsCategorical(const Space& space) {
  return std::ranges::all_of(space.variables(), [](const Variable& variable) {
    return variable.discrete() && variable.levels() <= kMaxCategoricalLevels;
  });
}

IgoFamilyPlan PlanCategoricalFamily(const Space& space, OptionReader& options) {
  int dimension = 0;
  for (const Variable& variable : space.variables()) dimension += variable.levels() - 1;
  // The default is the border 1 / n that is customary for UMDA and the compact GA, at which a
  // settled distribution still changes one variable in each sample on average. It is at most 1/4.
  const double margin = options.Number("margin", 0, 0.5)
                            .value_or(1 / std::max<double>(space.free_variables().size(), 4));
  return IgoFamilyPlan{dimension, [space, margin](bool from_initial) {
                         return std::make_unique<CategoricalFamily>(space, margin, from_initial);
                       }};
}

}  // namespace natgrad
