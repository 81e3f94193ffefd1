// The choices of a space, which have no order and so no place in a Gaussian. Each is drawn on its
// own from probabilities that follow the Gaussian's selection weights.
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
  // Uniform, but leaning to first guesses. However settled a choice becomes, its other options
  // keep about the probability `escape` among them, and up to three times that in a long list.
  ChoiceProbabilities(const Space& space, double escape, bool noisy);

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

  // Moves `share` of each choice's probability to the given option.
  void Favour(std::span<const int> options, double share);

  // To equal probabilities.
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
