// The distribution of a space's choices (categorical variables). Their options have no order, so
// they cannot be coordinates of a Gaussian. Each choice is drawn independently from probabilities
// that are updated with the same weights as the Gaussian's mean.
//
// Hamano et al., "CatCMA: Stochastic Optimization for Mixed-Category Problems" (2024), pair the
// same two distributions and also keep a floor under each probability. The learning rate and the
// floor here are not theirs.
#pragma once

#include <span>
#include <vector>

#include "core/distribution.h"
#include "core/gaussian/sample.h"
#include "core/space/space.h"
#include "core/support/archive.h"
#include "core/support/random.h"

namespace natgrad {

class ChoiceProbabilities {
 public:
  // Starts uniform, except that a first guess gets more probability. However settled a choice
  // becomes, its other options together keep the probability `escape` (EscapeProbability), or up to
  // three times that if they are many.
  ChoiceProbabilities(const Space& space, double escape, bool noisy);

  // The total number of options of all choices that are not fixed.
  static int OptionCount(const Space& space);

  // These two set the choices in `point`, and leave its other variables unchanged.
  void Draw(Random& random, Point& point) const;
  void SetMostLikely(Point& point) const;

  // The option that `point` has for each choice.
  std::vector<int> OptionsIn(const Point& point) const;

  // Takes the natural gradient step p <- p + rate * sum w_i (indicator of option_i - p).
  void Update(std::span<const ScoredSample> ranked, std::span<const double> weights);

  // Takes a step of the same rate towards equal probabilities.
  void Widen();

  // Moves `share` of each choice's probability to the given option.
  void Favour(std::span<const int> options, double share);

  // Makes all options equally likely.
  void Reset();

  const std::vector<Marginal>& marginals() const { return choices_; }

  void Transfer(Archive& archive);

 private:
  void RaiseToFloor(std::vector<double>& probabilities) const;

  std::vector<Marginal> choices_;
  double escape_;
  double rate_;
};

}  // namespace natgrad
