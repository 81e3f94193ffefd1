// Points as the models of importance see them. A "site" is a row of coordinates, each of which
// spans about 1 over the whole space.
#pragma once

#include <Eigen/Core>
#include <vector>

namespace natgrad::importance {

// A row for each site, and a column for each coordinate.
using Sites = Eigen::MatrixXd;

// New values of some coordinates, for each of a list of sites.
struct Move {
  std::vector<int> coordinates;
  Eigen::MatrixXd values;  // A row for each site, and a column for each of `coordinates`.
};

// Measures distances between sites.
struct SiteMetric {
  // The squared differences of one coordinate, without its weight.
  Eigen::ArrayXd SquaredSteps(const Eigen::Ref<const Eigen::VectorXd>& values, double from,
                              int coordinate) const;

  Eigen::ArrayXd SquaredDistances(const Eigen::Ref<const Sites>& sites,
                                  const Eigen::RowVectorXd& from) const;

  // For each coordinate, whether it is the index of an option. Any two options are equally far
  // apart.
  std::vector<bool> unordered;
  Eigen::ArrayXd weights;
};

}  // namespace natgrad::importance
