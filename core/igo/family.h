// A family of distributions on a space, and the member of it that `igo` samples.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "core/distribution.h"
#include "core/space/space.h"
#include "core/support/random.h"

namespace natgrad {

class Archive;

class IgoFamily {
 public:
  // What a step needs of a point, in a quarter of the memory: the level of each free variable.
  using Levels = std::vector<uint16_t>;

  virtual ~IgoFamily() = default;

  virtual Point Sample(Random& random) const = 0;

  virtual Levels LevelsOf(const Point& point) const = 0;

  // Moves by the sum of weight_i times the natural gradient of ln p(point_i). In the expectation
  // parameters eta = E[T] of an exponential family, that gradient is T(point_i) - eta.
  virtual void Step(std::span<const Levels> points, std::span<const double> weights) = 0;

  // Sets the center, and whatever else the family can say.
  virtual void Describe(Distribution& distribution) const = 0;

  virtual void Transfer(Archive& archive) = 0;
};

// A family as chosen for one space and its options.
struct IgoFamilyPlan {
  int dimension = 0;  // The number of free parameters.
  // The member that a run starts from, which leans toward the first guesses if asked to.
  std::function<std::unique_ptr<IgoFamily>(bool from_initial)> start;
};

}  // namespace natgrad
