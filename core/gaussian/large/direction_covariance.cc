#include "core/gaussian/large/direction_covariance.h"

#include <algorithm>
#include <cmath>

#include "core/gaussian/selection.h"
#include "core/linear/kernels.h"

namespace natgrad {
namespace {

// The ratio of successive rates c_j, from the paper.
constexpr double kDirectionRateRatio = 1.5;
// The paper's rates assume a large n, and c_1 would reach 1 at n = 1. With fewer variables than
// this, the rates are those of this many. The value is a heuristic.
constexpr int kLeastRateDimension = 20;

// M is processed in blocks of this many rows, so that no temporary is as large as M.
constexpr Eigen::Index kRowsAtOnce = 1024;

}  // namespace

DirectionCovariance::DirectionCovariance(int dimension)
    : directions_(Eigen::MatrixXd::Zero(dimension, DefaultPopulation(dimension))),
      deviations_(Eigen::VectorXd::Ones(dimension)) {}

double DirectionCovariance::Rate(int direction) const {
  return std::pow(kDirectionRateRatio, -direction) /
         std::max<double>(directions_.rows(), kLeastRateDimension);
}

void DirectionCovariance::Refactor() {
  const int count = std::min(mixing_.rows() + 1, directions_.cols());
  mixing_.setZero(count, count);
  isotropic_ = 1;
  const Eigen::MatrixXd gram = TransposedProduct(used(), used());
  for (int j = 0; j < count; ++j) {
    // Multiplies the product so far by F_j, using M_j' A = row' M'.
    Eigen::VectorXd row = TransposedProduct(mixing_, gram.col(j));
    row[j] += isotropic_;
    const double rate = Rate(j);
    isotropic_ *= 1 - rate;
    mixing_ *= 1 - rate;
    mixing_.row(j) += rate * row.transpose();
  }

  // The variances are the diagonal of A A' = a^2 I + M S M', where S is `inner`.
  const Eigen::MatrixXd transposed = mixing_.transpose();
  const Eigen::MatrixXd inner =
      isotropic_ * (mixing_ + transposed) + Product(Product(mixing_, gram), transposed);
  for (Eigen::Index first = 0; first < directions_.rows(); first += kRowsAtOnce) {
    const Eigen::Index size = std::min(kRowsAtOnce, directions_.rows() - first);
    const auto rows = directions_.block(first, 0, size, count);
    const Eigen::MatrixXd mixed = Product(rows, inner);
    auto variances = deviations_.segment(first, size);
    variances.setConstant(isotropic_ * isotropic_);
    for (int j = 0; j < count; ++j) variances += mixed.col(j).cwiseProduct(rows.col(j));
  }
  deviations_ = deviations_.cwiseSqrt();
}

void DirectionCovariance::Multiply(const Eigen::MatrixXd& whitened, Eigen::MatrixXd& steps) const {
  steps = Product(used(), Product(mixing_, TransposedProduct(used(), whitened)));
  steps += isotropic_ * whitened;
}

// Inverts each factor F_j in turn, by the Sherman-Morrison formula.
void DirectionCovariance::Solve(Eigen::Ref<Eigen::VectorXd> vector) const {
  for (int j = mixing_.rows() - 1; j >= 0; --j) {
    const auto direction = directions_.col(j);
    const double rate = Rate(j);
    vector -=
        rate * direction.dot(vector) / (1 - rate + rate * direction.squaredNorm()) * direction;
  }
  vector /= isotropic_;
}

void DirectionCovariance::Transfer(Archive& archive) {
  const Eigen::Index n = deviations_.size();
  archive(directions_, isotropic_, mixing_, deviations_);
  if (directions_.rows() != n || mixing_.rows() > directions_.cols()) archive.Reject();
}

}  // namespace natgrad
