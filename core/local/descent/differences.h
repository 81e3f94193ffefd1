// The probes of one gradient by finite differences along a chart's coordinates.
#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

#include "core/local/descent/chart.h"
#include "core/support/archive.h"
#include "core/support/random.h"

namespace natgrad {

class Differences {
 public:
  Differences() = default;

  // No probe crosses a bound: there, a difference is one-sided and points inward.
  Differences(const Chart& chart, double spacing, bool central, Random& random);

  int size() const { return std::ssize(probes_); }
  Eigen::VectorXd Step(int probe) const;

  // Returns the gradient. `rises` are the probes' values less the center's, and are infinite where
  // a probe failed. A slope whose descent would lead toward a failure is set to zero.
  Eigen::VectorXd Slopes(std::span<const double> rises) const;

  // The mean second derivative of the coordinates that have a probe on each side, or else 0.
  double Curvature(std::span<const double> rises) const;

  void Transfer(Archive& archive) { archive(dimension_, probes_); }

 private:
  struct Probe {
    void Transfer(Archive& archive) { archive(coordinate, length); }

    int coordinate = 0;
    double length = 0;
  };

  // Whether this probe and the next one form a central difference.
  bool OpensPair(int probe) const {
    return probe + 1 < size() && probes_[probe + 1].coordinate == probes_[probe].coordinate;
  }

  int dimension_ = 0;
  std::vector<Probe> probes_;  // By coordinate.
};

}  // namespace natgrad
