#include "core/local/descent/differences.h"

namespace natgrad {

Differences::Differences(const Chart& chart, double spacing, bool central, Random& random)
    : dimension_(chart.dimension()) {
  for (int coordinate = 0; coordinate < dimension_; ++coordinate) {
    // A random side keeps the error of one-sided differences from pushing one way.
    const double first = random.Below(2) == 0 ? spacing : -spacing;
    for (const double wanted : {first, -first}) {
      const double length = chart.Displacement(coordinate, wanted);
      if (length == 0) continue;
      probes_.push_back({coordinate, length});
      if (!central) break;
    }
  }
}

Eigen::VectorXd Differences::Step(int probe) const {
  return probes_[probe].length * Eigen::VectorXd::Unit(dimension_, probes_[probe].coordinate);
}

Eigen::VectorXd Differences::Slopes(std::span<const double> rises) const {
  Eigen::VectorXd slopes = Eigen::VectorXd::Zero(dimension_);
  for (int i = 0; i < size(); ++i) {
    const auto [coordinate, length] = probes_[i];
    if (!OpensPair(i)) {
      if (rises[i] < kInfinity) slopes[coordinate] = rises[i] / length;
      continue;
    }
    const double rise = rises[i];
    const double other_rise = rises[++i];
    const double other_length = probes_[i].length;
    if (rise < kInfinity && other_rise < kInfinity) {
      slopes[coordinate] = (rise - other_rise) / (length - other_length);
    } else if (rise < 0 || other_rise < 0) {
      slopes[coordinate] = rise < 0 ? rise / length : other_rise / other_length;
    }
  }
  return slopes;
}

double Differences::Curvature(std::span<const double> rises) const {
  double sum = 0;
  int pairs = 0;
  for (int i = 0; i < size(); ++i) {
    if (!OpensPair(i) || rises[i] == kInfinity || rises[i + 1] == kInfinity) continue;
    const double one = probes_[i].length;
    const double other = probes_[i + 1].length;
    sum += 2 * (rises[i] / one - rises[i + 1] / other) / (one - other);
    ++pairs;
  }
  return pairs > 0 ? sum / pairs : 0;
}

}  // namespace natgrad
