// A vector of reals in less memory: each element is a whole multiple of one shared unit.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <limits>

#include "core/support/archive.h"

namespace natgrad {

// The element of the greatest size gets the whole range of `Whole`.
template <typename Whole>
class FixedPoint {
 public:
  FixedPoint() = default;

  explicit FixedPoint(const Eigen::Ref<const Eigen::VectorXd>& numbers)
      : unit_(std::max(numbers.cwiseAbs().maxCoeff() / std::numeric_limits<Whole>::max(),
                       std::numeric_limits<double>::min())),
        multiples_((numbers / unit_).array().round().template cast<Whole>()) {}

  bool empty() const { return multiples_.size() == 0; }

  // An expression that reads this object.
  auto numbers() const { return unit_ * multiples_.template cast<double>(); }

  void Transfer(Archive& archive) { archive(unit_, multiples_); }

 private:
  double unit_ = 0;
  Eigen::Vector<Whole, Eigen::Dynamic> multiples_;
};

}  // namespace natgrad
