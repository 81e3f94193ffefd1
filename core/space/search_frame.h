// How a manifold is laid along search coordinates. See search_coordinates.h.
//
// The coordinates roll over the manifold like a plane over a ball: they touch it at one position,
// and map the others by Exp. Rolling changes no coordinates, so an algorithm's state needs no
// transport, and positions near the point of contact keep their points up to third-order terms.
#pragma once

#include <Eigen/Core>

#include "core/manifold/tangent_frame.h"
#include "core/space/space.h"
#include "core/support/archive.h"

namespace natgrad {

// These read and write one manifold's numbers within a point.
Ambient PartOf(const Point& point, const PlacedManifold& placed);
void SetPart(const Ambient& part, const PlacedManifold& placed, Point& point);

// The search coordinates of one manifold, and their current point of contact.
class SearchFrame {
 public:
  // The frame owns the coordinates from `first` on. Where they are 0, it touches the manifold at
  // `start`.
  SearchFrame(const PlacedManifold& placed, const Ambient& start, int first);

  int first() const { return first_; }
  int dimension() const { return contact_.size(); }

  // Each reads or writes only the manifold's own part of the point and of the position.
  void SetPoint(const Eigen::Ref<const Eigen::VectorXd>& position, Point& point) const;
  void SetPosition(const Point& point, Eigen::VectorXd& position) const;
  void RollTo(const Eigen::VectorXd& position);

  // Shrinks the deviations to the manifold's longest step. A wider distribution would only wrap
  // around, or overflow.
  void Confine(Eigen::VectorXd& deviations) const;

  void Transfer(Archive& archive) { archive(frame_, contact_); }

 private:
  Ambient PartAt(const Eigen::Ref<const Eigen::VectorXd>& position) const;

  PlacedManifold placed_;
  int first_;
  TangentFrame frame_;
  Eigen::VectorXd contact_;
};

}  // namespace natgrad
