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

  // `rises` are the probes' values less the center's, and infinite where a probe failed. No slope
  // leads toward a failure.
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

  bool OpensPair(int probe) const {
    return probe + 1 < size() && probes_[probe + 1].coordinate == probes_[probe].coordinate;
  }

  int dimension_ = 0;
  std::vector<Probe> probes_;  // By coordinate.
};

}  // namespace natgrad
