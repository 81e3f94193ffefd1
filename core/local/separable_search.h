// A global search of a sum of functions of one variable each. Every coordinate is searched on its
// own line through a base point, by parabolas where one promises a gain and otherwise by halving
// the interval in which a gain is most plausible (Baudis and Posik's Brent-STEP).
//
// After a gain it also evaluates the best of all lines together. The search ends as soon as that
// value shows that variables interact, which for most functions is at once.
#pragma once

#include <Eigen/Core>
#include <vector>

#include "core/local/parabola.h"
#include "core/local/staged_search.h"

namespace natgrad {

class SeparableSearch final : public StagedSearch {
 public:
  // `base` lies between `lower` and `upper`.
  SeparableSearch(Eigen::VectorXd base, const Eigen::VectorXd& lower, const Eigen::VectorXd& upper);

  // For restoring into.
  SeparableSearch() : StagedSearch(0) {}

  // Whether the variables have passed the first test.
  bool confirmed() const { return stages_ > 1; }

 private:
  struct Line {
    void Transfer(Archive& archive) { archive(knots, next, other_end); }

    std::vector<Knot> knots;  // In order, with values less that of the base.
    double next = 0;
    double other_end = 0;
  };

  Eigen::VectorXd Probe(int index) const override;
  int Advance(std::span<const double> values) override;
  void TransferPlan(Archive& archive) override;

  Eigen::VectorXd base_;
  double base_value_ = 0;
  std::vector<Line> lines_;
  // A point that differs from the base in many coordinates, and what its lines add up to.
  Eigen::VectorXd joint_;
  double joint_change_ = 0;
  int stages_ = 0;
  int last_gain_ = 0;  // A stage.
};

}  // namespace natgrad
