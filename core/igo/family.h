// The interface between "igo" (igo.h) and a parametric family of distributions on a discrete space.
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

// Holds the current member of the family, samples it, and moves it along natural gradients.
class IgoFamily {
 public:
  // A point as the level of each free variable, which takes a quarter of the memory of a Point.
  using Levels = std::vector<uint16_t>;

  virtual ~IgoFamily() = default;

  virtual Point Sample(Random& random) const = 0;

  virtual Levels LevelsOf(const Point& point) const = 0;

  // Moves the parameters by sum_i weight_i * (natural gradient of ln p at point_i). In the
  // expectation parameters eta = E[T] of an exponential family with statistics T, that gradient is
  // T(point_i) - eta (Ollivier et al., on IGO in exponential families).
  virtual void Step(std::span<const Levels> points, std::span<const double> weights) = 0;

  // Fills in the center of `distribution`, and any other fields that apply to the family.
  virtual void Describe(Distribution& distribution) const = 0;

  virtual void Transfer(Archive& archive) = 0;
};

// A family that has been configured for one space and its options.
struct IgoFamilyPlan {
  int dimension = 0;  // The number of free parameters.
  // Makes the distribution with which a run starts. With `from_initial` it favours the first
  // guesses.
  std::function<std::unique_ptr<IgoFamily>(bool from_initial)> start;
};

}  // namespace natgrad
