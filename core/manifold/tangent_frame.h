// Coordinates around a point of a manifold. The frame turns as little as possible when it moves, so
// what a search has learned in its coordinates stays true.
#pragma once

#include <Eigen/Core>
#include <memory>

#include "core/manifold/manifold.h"
#include "core/support/archive.h"

namespace natgrad {

class TangentFrame {
 public:
  TangentFrame(std::shared_ptr<const Manifold> manifold, Ambient point);

  const Manifold& manifold() const { return *manifold_; }
  const Ambient& point() const { return point_; }

  // Exp and Log, in the frame's coordinates.
  Ambient PointAt(const Eigen::VectorXd& coordinates) const;
  Eigen::VectorXd CoordinatesOf(const Ambient& other) const;

  // The derivatives along the frame, from those along the point's numbers.
  Eigen::VectorXd Slopes(const Ambient& gradient) const;

  // Transports the frame, and takes the nearest orthonormal one.
  void MoveTo(const Ambient& point);

  void Transfer(Archive& archive) { archive(point_, frame_); }

 private:
  std::shared_ptr<const Manifold> manifold_;
  Ambient point_;
  Eigen::MatrixXd frame_;
};

}  // namespace natgrad
