// BFGS without derivatives. The inverse Hessian is kept as S S', and differences are taken along
// the columns of S. In that basis the function looks like a unit sphere, so the differences stay
// accurate however ill-conditioned it is. Their length follows the size of the last gain, which
// keeps them above the rounding of a simulator's output.
#pragma once

#include <Eigen/Core>
#include <cstdint>

#include "core/local/line_search.h"
#include "core/local/staged_search.h"
#include "core/support/random.h"

namespace natgrad {

class QuasiNewton final : public StagedSearch {
 public:
  // Coordinates are such that 1 is a long way in each.
  QuasiNewton(Eigen::VectorXd start, Random& random);

  // For restoring into.
  QuasiNewton() : StagedSearch(0) {}

  const Eigen::VectorXd& position() const { return position_; }
  int iterations() const { return iterations_; }

 private:
  enum class Stage : uint8_t { kStart, kFirstDifferences, kDifferences, kLine };

  Eigen::VectorXd Probe(int index) const override;
  int Advance(std::span<const double> values) override;
  void TransferPlan(Archive& archive) override;

  int dimension() const { return position_.size(); }
  int TakeFirstDifferences(std::span<const double> values);
  int TakeDifferences(std::span<const double> values);
  Eigen::VectorXd Slopes(std::span<const double> values) const;
  void UpdateBasis(Eigen::VectorXd slopes);
  void ScaleBasis(double factor);
  int BeginLine();
  int EndLine();
  int RetryDifferences();

  Stage stage_ = Stage::kStart;
  Eigen::VectorXd position_;
  double value_ = 0;
  Eigen::MatrixXd basis_;  // S
  // In the basis: the gradient, and the last step until the basis has learned from it.
  Eigen::VectorXd slopes_;
  Eigen::VectorXd step_;

  double spacing_ = 0;  // Of the differences, as a multiple of the columns.
  double relative_spacing_ = 0;
  bool central_ = true;
  LineSearch line_;
  Eigen::VectorXd direction_;
  int iterations_ = 0;
  int failed_lines_ = 0;  // In a row.
};

}  // namespace natgrad
