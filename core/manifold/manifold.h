// A curved set of points, with the geometry that a search needs.
//
// Points and tangent vectors are arrays of size() numbers, in the form that users see: a matrix row
// after row. Every function trusts its points to lie on the manifold, and returns points that do.
#pragma once

#include <Eigen/Core>

#include "core/support/random.h"

namespace natgrad {

using Ambient = Eigen::VectorXd;

class Manifold {
 public:
  virtual ~Manifold() = default;

  virtual int size() const = 0;
  virtual int dimension() const = 0;

  // A good first standard deviation along each direction of a frame.
  virtual double scale() const = 0;

  // The longest useful step, which is infinite where lengths have the user's units. Exp cuts
  // longer ones short only where they would overflow.
  virtual double max_step() const = 0;

  // Where a search starts without a first guess, such as the identity.
  virtual Ambient Origin() const = 0;

  // Uniform on a compact manifold, and otherwise spread around `center` by about scale().
  virtual Ambient SampleAround(const Ambient& center, Random& random) const = 0;
  Ambient Sample(Random& random) const { return SampleAround(Origin(), random); }

  // The nearest point to any finite numbers. A point stays bit for bit.
  virtual Ambient Nearest(const Ambient& numbers) const = 0;

  // Up to rounding.
  virtual bool Contains(const Ambient& numbers) const = 0;

  // The metric: for each column, the numbers whose dot product with a tangent vector is Inner.
  virtual Eigen::MatrixXd Covectors(const Ambient& point,
                                    const Eigen::MatrixXd& tangents) const = 0;

  double Inner(const Ambient& point, const Ambient& left, const Ambient& right) const {
    return left.dot(Covectors(point, right).col(0));
  }

  // The tangent part of any numbers.
  virtual Ambient Project(const Ambient& point, const Ambient& numbers) const = 0;

  // dimension() tangent vectors as columns, orthonormal under Inner.
  virtual Eigen::MatrixXd Frame(const Ambient& point) const = 0;

  // The exponential map and its inverse, or else a retraction and its inverse. A step of zero
  // changes no bit.
  virtual Ambient Exp(const Ambient& point, const Ambient& tangent) const = 0;
  virtual Ambient Log(const Ambient& from, const Ambient& to) const = 0;

  // Carries each column, a tangent vector at `from`, to `to`.
  virtual Eigen::MatrixXd Transport(const Ambient& from, const Ambient& to,
                                    const Eigen::MatrixXd& tangents) const = 0;

  virtual double Distance(const Ambient& from, const Ambient& to) const = 0;
};

}  // namespace natgrad
