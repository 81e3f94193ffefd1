#include "core/design/latin_points.h"

#include <Eigen/Core>
#include <algorithm>
#include <utility>

#include "core/space/variable.h"

namespace natgrad {
namespace {

// A value keeps this share of its stratum's width from both ends, so that it still lies in its
// stratum after the arithmetic that maps it to a variable.
constexpr double kStratumMargin = 1e-3;

// These limits keep SpreadOut to a few milliseconds. Larger hypercubes keep the arrangement of
// Sobol's sequence, which is even when there are many points.
constexpr int kMaxSpreadPoints = 500;
constexpr double kMaxSpreadSetup = 2e7;  // The pairs of points times the dimension.
constexpr int kSwapsPerCoordinate = 30;
constexpr int kMaxSwapDistances = 2'000'000;  // The swaps times the number of points.

// The criterion phi_p of Morris and Mitchell, "Exploratory Designs for Computational Experiments"
// (1995), to the power p = 8: a smooth stand-in for the least distance between two points.
template <typename Array>
double Repulsion(const Array& squared_distances) {
  return squared_distances.square().square().inverse().sum();
}

}  // namespace

LatinPoints::LatinPoints(int dimension, uint64_t seed)
    : dimension_(dimension), sequence_(dimension, seed), random_(seed) {}

void LatinPoints::Extend(int count) {
  const int first_new = size();
  for (int i = 0; i < count; ++i) points_.push_back(sequence_.At(size()));
  for (int axis = 0; axis < dimension_; ++axis) FillEmptyStrata(axis, first_new);
  const double pairs = 0.5 * size() * size();
  if (size() <= kMaxSpreadPoints && pairs * dimension_ <= kMaxSpreadSetup) SpreadOut(first_new);
}

// The new points keep their order along the axis, and with it the evenness of Sobol's sequence.
void LatinPoints::FillEmptyStrata(int axis, int first_new) {
  std::vector<bool> taken(size());
  for (int i = 0; i < first_new; ++i) taken[static_cast<int>(points_[i][axis] * size())] = true;
  std::vector<int> empty;
  for (int stratum = 0; stratum < size(); ++stratum) {
    if (!taken[stratum]) empty.push_back(stratum);
  }
  std::vector<std::pair<double, int>> rising;
  for (int i = first_new; i < size(); ++i) rising.emplace_back(points_[i][axis], i);
  std::ranges::sort(rising);
  for (size_t rank = 0; rank < rising.size(); ++rank) {
    // There are strata to spare if earlier points share some. Those that stay empty are far apart.
    const int stratum = empty[(2 * rank + 1) * empty.size() / (2 * rising.size())];
    points_[rising[rank].second][axis] =
        (stratum + random_.Uniform(kStratumMargin, 1 - kStratumMargin)) / size();
  }
}

// Tries to swap one coordinate between two new points, which keeps the strata, and keeps each swap
// that lowers the repulsion.
void LatinPoints::SpreadOut(int first_new) {
  const int count = size() - first_new;
  Eigen::ArrayXXd coordinates(size(), dimension_);
  for (int i = 0; i < size(); ++i) {
    coordinates.row(i) = Eigen::ArrayXd::Map(points_[i].data(), dimension_);
  }
  Eigen::ArrayXXd distances(size(), size());  // Squared.
  for (int i = 0; i < size(); ++i) {
    distances.col(i) = (coordinates.rowwise() - coordinates.row(i)).square().rowwise().sum();
    distances(i, i) = kInfinity;
  }
  const int swaps = std::min(kSwapsPerCoordinate * count * dimension_, kMaxSwapDistances / size());
  Eigen::ArrayXd change;
  for (int attempt = 0; attempt < swaps; ++attempt) {
    const int one = first_new + static_cast<int>(random_.Below(count));
    const int other = first_new + static_cast<int>(random_.Below(count));
    const int axis = static_cast<int>(random_.Below(dimension_));
    auto column = coordinates.col(axis);
    change = (column - column[other]).square() - (column - column[one]).square();
    change[one] = change[other] = 0;
    if (Repulsion(distances.col(one) + change) + Repulsion(distances.col(other) - change) >=
        Repulsion(distances.col(one)) + Repulsion(distances.col(other))) {
      continue;
    }
    std::swap(column[one], column[other]);
    std::swap(points_[one][axis], points_[other][axis]);
    distances.col(one) += change;
    distances.col(other) -= change;
    distances.row(one) += change.transpose();
    distances.row(other) -= change.transpose();
  }
}

}  // namespace natgrad
