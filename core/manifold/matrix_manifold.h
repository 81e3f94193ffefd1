// The base class of all manifolds here. It treats a point as a matrix, with one column for a plain
// vector. It converts between flat arrays and matrices, and handles zero, huge and non-finite
// input, so that a subclass writes only the formulas.
#pragma once

#include <numbers>

#include "core/manifold/manifold.h"

namespace natgrad {

class MatrixManifold : public Manifold {
 public:
  using Matrix = Eigen::MatrixXd;

  int size() const final { return rows_ * columns_; }
  int dimension() const final { return dimension_; }
  // 1 / sqrt(dimension), so that a first random step has a length of about 1.
  double scale() const final;
  // By default a quarter turn.
  double max_step() const override { return std::numbers::pi / 2; }

  // By default the matrix with ones on its diagonal.
  Ambient Origin() const override;

  // By default the point nearest to standard normal numbers. That is uniform on a manifold where a
  // rotation can take any point to any other.
  Ambient SampleAround(const Ambient& center, Random& random) const override;

  Ambient Nearest(const Ambient& numbers) const final;
  bool Contains(const Ambient& numbers) const final;

  // By default the Euclidean metric.
  Matrix Covectors(const Ambient& point, const Matrix& tangents) const override;

  Ambient Project(const Ambient& point, const Ambient& numbers) const final;
  Ambient Exp(const Ambient& point, const Ambient& tangent) const final;
  Ambient Log(const Ambient& from, const Ambient& to) const final;

  // By default the length of Log.
  double Distance(const Ambient& from, const Ambient& to) const override;

 protected:
  // The tolerance of IsPoint for numbers of magnitude 1. It is some thousand times the machine
  // epsilon, which covers the rounding of products of the largest matrices.
  static constexpr double kRounding = 1e-12;

  MatrixManifold(int rows, int columns, int dimension)
      : rows_(rows), columns_(columns), dimension_(dimension) {}

  int rows() const { return rows_; }
  int columns() const { return columns_; }

  Matrix ToMatrix(const Eigen::Ref<const Ambient>& numbers) const;
  static Ambient ToNumbers(const Matrix& matrix);

  Ambient NormalNumbers(Random& random) const;

  // Takes a random step from `center`, with the standard deviation scale() along each direction of
  // the frame.
  Ambient NormalStep(const Ambient& center, Random& random) const;

  // Reshapes each column of `tangents` to a matrix, applies `function`, and flattens the result.
  template <typename Function>
  Matrix MapTangents(const Matrix& tangents, const Function& function) const {
    Matrix mapped(size(), tangents.cols());
    for (int i = 0; i < tangents.cols(); ++i)
      mapped.col(i) = ToNumbers(function(ToMatrix(tangents.col(i))));
    return mapped;
  }

 private:
  // What a subclass implements: Contains, Nearest, Project, Exp and Log in this order, for finite
  // matrices.
  virtual bool IsPoint(const Matrix& matrix) const = 0;
  virtual Matrix NearestPoint(const Matrix& matrix) const = 0;
  virtual Matrix TangentPart(const Matrix& point, const Matrix& matrix) const = 0;
  virtual Matrix FollowTangent(const Matrix& point, const Matrix& tangent) const = 0;
  virtual Matrix StepBetween(const Matrix& from, const Matrix& to) const = 0;

  int rows_;
  int columns_;
  int dimension_;
};

}  // namespace natgrad
