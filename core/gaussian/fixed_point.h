// A compact, rounded copy of a vector of doubles, for packed samples (sample.h).
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <limits>

#include "core/support/archive.h"

namespace natgrad {

// Stores each element as an integer multiple of one shared unit. The unit is chosen so that the
// element of the greatest magnitude uses the whole range of the integer type `Whole`.
template <typename Whole>
class FixedPoint {
 public:
  FixedPoint() = default;

  explicit FixedPoint(const Eigen::Ref<const Eigen::VectorXd>& numbers)
      : unit_(std::max(numbers.cwiseAbs().maxCoeff() / std::numeric_limits<Whole>::max(),
                       std::numeric_limits<double>::min())),
        multiples_((numbers / unit_).array().round().template cast<Whole>()) {}

  bool empty() const { return multiples_.size() == 0; }

  // The rounded values, as an Eigen expression that must not outlive this object.
  auto numbers() const { return unit_ * multiples_.template cast<double>(); }

  void Transfer(Archive& archive) { archive(unit_, multiples_); }

 private:
  double unit_ = 0;
  Eigen::Vector<Whole, Eigen::Dynamic> multiples_;
};

}  // namespace natgrad
