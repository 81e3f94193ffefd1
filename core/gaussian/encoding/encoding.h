// How a space is searched with a normal distribution: ordered variables lie along its coordinates
// (search_coordinates.h), and choices have probabilities of their own (choice_probabilities.h).
#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

#include "core/distribution.h"
#include "core/gaussian/encoding/choice_probabilities.h"
#include "core/gaussian/strategy.h"
#include "core/random.h"
#include "core/space/search_coordinates.h"

namespace natgrad {

class Encoding {
 public:
  explicit Encoding(const Space& space);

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

  // Updates the strategy and the choices.
  void Update(std::span<ScoredSample> ranked, Strategy& strategy);

  // Keeps discrete variables from freezing, and bounded ones from spreading without use.
  void Confine(Strategy& strategy) const;

  // Leans the choices to those of `point`.
  void Favour(const Point& point) { choices_.Favour(point); }

  // Whether there are continuous variables, and all of their deviations are below `tolerance`.
  bool ContinuousBelow(const Eigen::VectorXd& deviations, double tolerance) const {
    return coordinates_.ContinuousBelow(deviations, tolerance);
  }

  // With the center, the Gaussian and the marginals filled in.
  Distribution Describe(const Strategy& strategy) const;

  void Transfer(Archive& archive) { archive(choices_); }

 private:
  SearchCoordinates coordinates_;
  ChoiceProbabilities choices_;
  int parameter_count_;
};

}  // namespace natgrad
