// Local coordinates on a manifold, which let a search for R^n run there.
#pragma once

#include <Eigen/Core>
#include <memory>

#include "core/manifold/manifold.h"
#include "core/support/archive.h"

namespace natgrad {

// A point with an orthonormal basis of its tangent space. When the point moves, the basis rotates
// as little as possible, so that a covariance or a Hessian learned in its coordinates stays valid.
class TangentFrame {
 public:
  TangentFrame(std::shared_ptr<const Manifold> manifold, Ambient point);

  const Manifold& manifold() const { return *manifold_; }
  const Ambient& point() const { return point_; }

  // Exp and Log, in the frame's coordinates.
  Ambient PointAt(const Eigen::VectorXd& coordinates) const;
  Eigen::VectorXd CoordinatesOf(const Ambient& other) const;

  // Converts the Euclidean gradient, with one derivative for each of the point's numbers, to the
  // derivatives along the frame's directions.
  Eigen::VectorXd Slopes(const Ambient& gradient) const;

  // Transports the frame to `point`, and replaces it by the nearest orthonormal frame there.
  void MoveTo(const Ambient& point);

  void Transfer(Archive& archive) { archive(point_, frame_); }

 private:
  std::shared_ptr<const Manifold> manifold_;
  Ambient point_;
  Eigen::MatrixXd frame_;
};

}  // namespace natgrad
