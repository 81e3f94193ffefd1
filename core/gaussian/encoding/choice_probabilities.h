// The choices of a space, which have no order and so no place in a Gaussian. Each is drawn on its
// own from probabilities that follow the Gaussian's selection weights.
#pragma once

#include <span>
#include <vector>

#include "core/archive.h"
#include "core/distribution.h"
#include "core/gaussian/sample.h"
#include "core/random.h"
#include "core/space/space.h"

namespace natgrad {

class ChoiceProbabilities {
 public:
  // Uniform, but leaning to first guesses. However settled a choice becomes, its other options
  // keep about the probability `escape` among them.
  ChoiceProbabilities(const Space& space, double escape);

  // Of all free choices together.
  static int OptionCount(const Space& space);

  // These two set the choices in a point, and leave its other variables.
  void Draw(Random& random, Point& point) const;
  void SetMostLikely(Point& point) const;

  std::vector<int> OptionsIn(const Point& point) const;

  // The natural gradient step p <- p + rate * sum w_i (indicator of option_i - p).
  void Update(std::span<const ScoredSample> ranked, std::span<const double> weights);

  // A step towards equal probabilities.
  void Widen();

  // Gives most of the probability to the options in `point`.
  void Favour(const Point& point);

  const std::vector<Marginal>& marginals() const { return choices_; }

  void Transfer(Archive& archive);

 private:
  void RaiseToFloor(std::vector<double>& probabilities) const;

  std::vector<Marginal> choices_;
  double escape_;
  double rate_;
};

}  // namespace natgrad
