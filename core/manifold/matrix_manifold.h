// What all manifolds share: their points are matrices, of one column for a list of numbers. This
// class turns arrays into matrices and back, and deals with zero, huge and non-finite input.
#pragma once

#include <numbers>

#include "core/manifold/manifold.h"

namespace natgrad {

class MatrixManifold : public Manifold {
 public:
  using Matrix = Eigen::MatrixXd;

  int size() const final { return rows_ * columns_; }
  int dimension() const final { return dimension_; }
  double scale() const final;
  double max_step() const override { return std::numbers::pi / 2; }

  // Ones on the diagonal.
  Ambient Origin() const override;

  // The nearest point to normal numbers, which is uniform where rotations act transitively.
  Ambient SampleAround(const Ambient& center, Random& random) const override;

  Ambient Nearest(const Ambient& numbers) const final;
  bool Contains(const Ambient& numbers) const final;

  // The Euclidean metric.
  Matrix Covectors(const Ambient& point, const Matrix& tangents) const override;

  Ambient Project(const Ambient& point, const Ambient& numbers) const final;
  Ambient Exp(const Ambient& point, const Ambient& tangent) const final;
  Ambient Log(const Ambient& from, const Ambient& to) const final;

  // The length of Log.
  double Distance(const Ambient& from, const Ambient& to) const override;

 protected:
  // How far rounding may take a number of about 1.
  static constexpr double kRounding = 1e-12;

  MatrixManifold(int rows, int columns, int dimension)
      : rows_(rows), columns_(columns), dimension_(dimension) {}

  int rows() const { return rows_; }
  int columns() const { return columns_; }

  Matrix ToMatrix(const Eigen::Ref<const Ambient>& numbers) const;
  static Ambient ToNumbers(const Matrix& matrix);

  Ambient NormalNumbers(Random& random) const;

  // A normal step of scale() along each direction of the frame.
  Ambient NormalStep(const Ambient& center, Random& random) const;

  // Applies a function of matrices to each column.
  template <typename Function>
  Matrix MapTangents(const Matrix& tangents, const Function& function) const {
    Matrix mapped(size(), tangents.cols());
    for (int i = 0; i < tangents.cols(); ++i)
      mapped.col(i) = ToNumbers(function(ToMatrix(tangents.col(i))));
    return mapped;
  }

 private:
  // Contains, Nearest, Project, Exp and Log, for finite matrices.
  virtual bool IsPoint(const Matrix& matrix) const = 0;
  virtual Matrix NearestPoint(const Matrix& matrix) const = 0;
  virtual Matrix TangentPart(const Matrix& point, const Matrix& matrix) const = 0;
  virtual Matrix Follow(const Matrix& point, const Matrix& tangent) const = 0;
  virtual Matrix StepBetween(const Matrix& from, const Matrix& to) const = 0;

  int rows_;
  int columns_;
  int dimension_;
};

}  // namespace natgrad
