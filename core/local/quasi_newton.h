// BFGS with finite differences (Nocedal and Wright, "Numerical Optimization", chapter 6).
//
// The inverse Hessian is kept as S S', and differences are taken along the columns of S, which is
// called the basis. In that basis the Hessian is about the identity, so the differences stay
// accurate however ill-conditioned the function is. Their spacing follows the size of the last
// gain, which keeps them above the rounding of a simulator's output.
#pragma once

#include <Eigen/Core>
#include <cstdint>

#include "core/local/line_search.h"
#include "core/local/staged_search.h"
#include "core/support/random.h"

namespace natgrad {

class QuasiNewton final : public StagedSearch {
 public:
  // The coordinates must be scaled so that 1 is a long step in each.
  QuasiNewton(Eigen::VectorXd start, Random& random);

  // Makes a finished search, into which saved state can be restored.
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
  // Both are in the basis: the gradient, and the last step. The step is empty once UpdateBasis has
  // used it.
  Eigen::VectorXd slopes_;
  Eigen::VectorXd step_;

  double spacing_ = 0;  // The step of the differences, as a multiple of the basis's columns.
  double relative_spacing_ = 0;  // The least spacing, as a share of the last step's length.
  bool central_ = true;
  LineSearch line_;
  Eigen::VectorXd direction_;
  int iterations_ = 0;
  int failed_lines_ = 0;  // Line searches in a row that found no gain.
};

}  // namespace natgrad
