// Connects a Strategy, which knows only R^n, to a space with bounds, discrete variables and
// manifolds. Ordered variables lie along the strategy's coordinates (search_coordinates.h), and
// choices have probabilities of their own (choice_probabilities.h).
//
// A discrete variable keeps a "margin": a least probability of leaving its current level, as in
// Hamano et al., "CMA-ES with Margin" (2022). With discrete variables, an update also has three
// more steps:
// - Each good sample is moved to the center of the levels at which it was evaluated. Compare Marty,
//   Hansen et al., "LB+IC-CMA-ES" (PPSN 2024), who center only the levels that changed.
// - The continuous variables adapt a step size of their own (continuous_step.h).
// - The mean moves towards the best recent sample, so that a rare good change of level is not lost.
//
// docs/internals/mixed.md describes the method.
#pragma once

#include <Eigen/Core>
#include <optional>
#include <span>
#include <vector>

#include "core/distribution.h"
#include "core/gaussian/encoding/choice_probabilities.h"
#include "core/gaussian/encoding/continuous_step.h"
#include "core/gaussian/encoding/level_changes.h"
#include "core/gaussian/strategy.h"
#include "core/space/formulas/conditions.h"
#include "core/space/search_coordinates.h"
#include "core/support/random.h"

namespace natgrad {

// The best sample of the last few generations.
struct Elite {
  void Transfer(Archive& archive) { archive(position, outcome, age); }

  Eigen::VectorXd position;
  Outcome outcome;
  int age = 0;  // In generations.
};

// Converts between positions in R^n and points of the space, and holds the part of the search
// distribution that the strategy does not.
class Encoding {
 public:
  // With `noisy`, no single result is trusted: discrete variables keep their margin, but the three
  // steps above are left out.
  explicit Encoding(const Space& space, bool noisy = false);

  int dimension() const { return coordinates_.dimension(); }

  // The number of coordinates plus the number of options of all choices.
  int parameter_count() const { return parameter_count_; }

  const Eigen::VectorXd& start() const { return coordinates_.start(); }

  // Returns the point at `position`, with its choices drawn at random.
  Point Decode(const Eigen::Ref<const Eigen::VectorXd>& position, Random& random) const;

  // Returns a position of `point`. Bounds act as mirrors, so a point has many positions, and the
  // one returned is close to `near`.
  Eigen::VectorXd Encode(const Point& point, const Eigen::VectorXd& near) const {
    return coordinates_.ToPosition(point, near);
  }

  std::vector<int> OptionsIn(const Point& point) const { return choices_.OptionsIn(point); }

  // Offers a generation's best sample as the new elite. Call it before Update, and before the
  // Lagrangian replaces the sample's value.
  void UpdateElite(const ScoredSample& best);

  // Updates the strategy and the choices.
  void Update(std::span<ScoredSample> ranked, Strategy& strategy);

  // Corrects the strategy after a change: restores the margins of discrete variables, caps the
  // deviations of bounded ones, and moves the tangent frames of manifolds to the mean.
  void Confine(Strategy& strategy);

  // Prepares for a new strategy: forgets the choices' probabilities, the elite and any held
  // variable.
  void Reset();

  // Moves `share` of each choice's probability to its option in `point`.
  void Favour(const Point& point, double share) { choices_.Favour(OptionsIn(point), share); }

  // Gives one discrete variable the same value in every decoded point, until Release.
  void Hold(const Assignment& assignment) { held_ = assignment; }
  void Release() { held_.reset(); }
  bool holding() const { return held_.has_value(); }
  // Whether `point` agrees with the held variable, if there is one.
  bool Allows(const Point& point) const { return !held_ || point[held_->variable] == held_->value; }

  // Whether there are continuous variables, and all of their deviations are below `tolerance`.
  // Those that are inactive at the mean do not count, since nothing makes them shrink.
  bool ContinuousBelow(const Strategy& strategy, double tolerance) const;

  // Fills in only the center, the Gaussian and the marginals.
  Distribution Describe(const Strategy& strategy) const;

  void Transfer(Archive& archive) {
    archive(coordinates_, choices_, continuous_step_, settled_, elite_, held_);
  }

 private:
  void CenterSelected(std::span<ScoredSample> ranked, const Strategy& strategy) const;

  Conditions conditions_;
  SearchCoordinates coordinates_;
  ChoiceProbabilities choices_;
  ContinuousStep continuous_step_;
  int parameter_count_;
  // Whether the three extra steps apply: there are discrete variables, and there is no noise.
  bool uses_discrete_rules_;
  // The number of ordered discrete variables whose deviation has fallen to their margin.
  int settled_ = 0;
  std::optional<Elite> elite_;
  std::optional<Assignment> held_;
};

}  // namespace natgrad
