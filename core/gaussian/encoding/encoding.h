// How a space is searched with a normal distribution: ordered variables lie along its coordinates
// (search_coordinates.h), and choices have probabilities of their own (choice_probabilities.h).
//
// With discrete variables an update has three more steps, which docs/internals/mixed.md explains:
// - Good samples count with the levels that were evaluated, and not as they were drawn. Compare
//   Marty, Hansen et al., "LB+IC-CMA-ES" (PPSN 2024), who centre only the changed levels.
// - The continuous variables get a step size of their own (continuous_step.h).
// - The mean moves towards the best recent sample, so that a rare lucky change is not lost.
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
#include "core/space/search_coordinates.h"
#include "core/support/random.h"

namespace natgrad {

// The best recent sample.
struct Elite {
  void Transfer(Archive& archive) { archive(position, outcome, age); }

  Eigen::VectorXd position;
  Outcome outcome;
  int age = 0;  // In generations.
};

class Encoding {
 public:
  // Under noise no single sample is trusted, and discrete variables get only their margin.
  explicit Encoding(const Space& space, bool noisy = false);

  int dimension() const { return coordinates_.dimension(); }

  // The coordinates and the options of all choices.
  int parameter_count() const { return parameter_count_; }

  const Eigen::VectorXd& start() const { return coordinates_.start(); }

  // Draws the choices.
  Point Decode(const Eigen::Ref<const Eigen::VectorXd>& position, Random& random) const;

  // Many positions give the same point. This one is close to `near`.
  Eigen::VectorXd Encode(const Point& point, const Eigen::VectorXd& near) const {
    return coordinates_.ToPosition(point, near);
  }

  std::vector<int> OptionsIn(const Point& point) const { return choices_.OptionsIn(point); }

  // Takes a generation's best sample before Update, with the outcome that it really had.
  void NoteBest(const ScoredSample& best);

  // Updates the strategy and the choices.
  void Update(std::span<ScoredSample> ranked, Strategy& strategy);

  // Keeps discrete variables from freezing, and bounded ones from spreading without use. The
  // frames of manifolds follow the mean.
  void Confine(Strategy& strategy);

  // Forgets all that was learned, and any hold, for the sake of a new strategy.
  void Reset();

  // Moves `share` of each choice's probability to its option in `point`.
  void Favour(const Point& point, double share) { choices_.Favour(OptionsIn(point), share); }

  // While a discrete variable is held, every point has its value.
  void Hold(const Assignment& assignment) { held_ = assignment; }
  void Release() { held_.reset(); }
  bool holding() const { return held_.has_value(); }
  bool Allows(const Point& point) const { return !held_ || point[held_->variable] == held_->value; }

  // Whether there are continuous variables, and all of their deviations are below `tolerance`.
  bool ContinuousBelow(const Eigen::VectorXd& deviations, double tolerance) const {
    return coordinates_.ContinuousBelow(deviations, tolerance);
  }

  // With the center, the Gaussian and the marginals filled in.
  Distribution Describe(const Strategy& strategy) const;

  void Transfer(Archive& archive) {
    archive(coordinates_, choices_, continuous_step_, settled_, elite_, held_);
  }

 private:
  void CenterSelected(std::span<ScoredSample> ranked, const Strategy& strategy) const;

  SearchCoordinates coordinates_;
  ChoiceProbabilities choices_;
  ContinuousStep continuous_step_;
  int parameter_count_;
  bool trusts_samples_;  // False too without discrete variables.
  int settled_ = 0;      // The number of ordered variables at their margin.
  std::optional<Elite> elite_;
  std::optional<Assignment> held_;
};

}  // namespace natgrad
