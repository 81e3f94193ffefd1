#include "core/manifold/tangent_frame.h"

#include <utility>

#include "core/linear/decompositions.h"
#include "core/linear/kernels.h"

namespace natgrad {

TangentFrame::TangentFrame(std::shared_ptr<const Manifold> manifold, Ambient point)
    : manifold_(std::move(manifold)), point_(std::move(point)), frame_(manifold_->Frame(point_)) {}

Ambient TangentFrame::PointAt(const Eigen::VectorXd& coordinates) const {
  return manifold_->Exp(point_, Product(frame_, coordinates));
}

Eigen::VectorXd TangentFrame::CoordinatesOf(const Ambient& other) const {
  return TransposedProduct(frame_, manifold_->Covectors(point_, manifold_->Log(point_, other)));
}

Eigen::VectorXd TangentFrame::Slopes(const Ambient& gradient) const {
  return TransposedProduct(frame_, gradient);
}

void TangentFrame::MoveTo(const Ambient& point) {
  if (point == point_) return;
  // The new frame is a fresh one times an orthogonal matrix. It is therefore a full basis of the
  // tangent space even if transport loses a direction, and rounding errors do not add up.
  const Eigen::MatrixXd fresh = manifold_->Frame(point);
  const Eigen::MatrixXd carried = manifold_->Transport(point_, point, frame_);
  frame_ =
      Product(fresh, PolarFactor(TransposedProduct(fresh, manifold_->Covectors(point, carried))));
  point_ = point;
}

}  // namespace natgrad
