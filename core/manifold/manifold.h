// The interface of a Riemannian manifold: the operations that a search needs in order to move on a
// curved set of points. The terms are those of Absil, Mahony and Sepulchre, "Optimization
// Algorithms on Matrix Manifolds" (2008), and of Boumal, "An Introduction to Optimization on Smooth
// Manifolds" (2023).
//
// Up to rounding, for a point x and a short tangent vector v at x:
//
//   Log(x, Exp(x, v)) = v,   Project(x, v) = v,   Frame(x)' Covectors(x, Frame(x)) = I
//
// Every function assumes that the points it is given lie on the manifold, and returns points that
// do.
#pragma once

#include <Eigen/Core>

#include "core/support/random.h"

namespace natgrad {

// A point or a tangent vector as size() numbers, in the form that users see: a matrix is stored row
// after row.
using Ambient = Eigen::VectorXd;

class Manifold {
 public:
  virtual ~Manifold() = default;

  // The numbers in a point, and the degrees of freedom. A rotation in space has 9 and 3.
  virtual int size() const = 0;
  virtual int dimension() const = 0;

  // A good first standard deviation along each direction of a frame.
  virtual double scale() const = 0;

  // The length of the longest useful step. It is infinite where lengths are in the user's units.
  // Exp does not enforce it, and shortens a step only to avoid overflow.
  virtual double max_step() const = 0;

  // Where a search starts without a first guess, such as the identity.
  virtual Ambient Origin() const = 0;

  // A random point: uniform on a compact manifold, and otherwise spread around `center` by about
  // scale() in each direction.
  virtual Ambient SampleAround(const Ambient& center, Random& random) const = 0;
  Ambient Sample(Random& random) const { return SampleAround(Origin(), random); }

  // The point nearest to any finite `numbers`. If they are a point already, no bit changes.
  virtual Ambient Nearest(const Ambient& numbers) const = 0;

  // Whether `numbers` are a point of the manifold, up to rounding.
  virtual bool Contains(const Ambient& numbers) const = 0;

  // Applies the metric at `point` to each column v of `tangents`. The result's column c has dot(c,
  // u) = Inner(point, u, v) for every tangent vector u.
  virtual Eigen::MatrixXd Covectors(const Ambient& point,
                                    const Eigen::MatrixXd& tangents) const = 0;

  double Inner(const Ambient& point, const Ambient& left, const Ambient& right) const {
    return left.dot(Covectors(point, right).col(0));
  }

  // Projects any `numbers` onto the tangent space at `point`.
  virtual Ambient Project(const Ambient& point, const Ambient& numbers) const = 0;

  // A basis of the tangent space at `point`, as dimension() columns that are orthonormal under
  // Inner.
  virtual Eigen::MatrixXd Frame(const Ambient& point) const = 0;

  // The exponential map and its inverse, or a retraction and its inverse where geodesics have no
  // convenient form. Exp with a step of zero changes no bit.
  virtual Ambient Exp(const Ambient& point, const Ambient& tangent) const = 0;
  virtual Ambient Log(const Ambient& from, const Ambient& to) const = 0;

  // Vector transport: maps each column from the tangent space at `from` to that at `to`.
  virtual Eigen::MatrixXd Transport(const Ambient& from, const Ambient& to,
                                    const Eigen::MatrixXd& tangents) const = 0;

  virtual double Distance(const Ambient& from, const Ambient& to) const = 0;
};

}  // namespace natgrad
