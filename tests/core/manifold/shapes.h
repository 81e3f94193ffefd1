#pragma once

#include <memory>

#include "core/manifold/factory.h"
#include "tests/support/status_matchers.h"

namespace natgrad {

using enum Curved::Kind;

inline std::shared_ptr<const Manifold> ManifoldOf(const Curved& curved) {
  return Unwrap(MakeManifold(curved));
}

inline Ambient Numbers(std::initializer_list<double> numbers) {
  return Ambient::Map(numbers.begin(), std::ssize(numbers));
}

// The greatest difference of two entries, or NaN.
inline double Gap(const Eigen::MatrixXd& left, const Eigen::MatrixXd& right) {
  return (left - right).cwiseAbs().maxCoeff<Eigen::PropagateNaN>();
}

}  // namespace natgrad
