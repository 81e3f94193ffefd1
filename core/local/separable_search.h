// A global search of a separable function, which is a sum of functions of one variable each. Every
// coordinate is searched on its own line through a base point. A line's next point is the vertex of
// a parabola if one promises a gain, and otherwise the middle of the interval in which a gain is
// most plausible. This follows Brent-STEP: P. Baudis and P. Posik, "Global Line Search Algorithm
// Hybridized with Quadratic Interpolation and Its Extension to Separable Functions" (GECCO 2015).
//
// After a gain, the search also evaluates the "joint" point, which combines the best of all lines.
// It ends as soon as that value shows that variables interact, which for most functions is at once.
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

  // Makes a finished search, into which saved state can be restored.
  SeparableSearch() : StagedSearch(0) {}

  // Whether the first joint point has shown no interaction between the variables.
  bool confirmed() const { return stages_ > 1; }

 private:
  struct Line {
    void Transfer(Archive& archive) { archive(knots, next, other_end); }

    std::vector<Knot> knots;  // By rising position. Values are relative to the base's.
    double next = 0;          // The position to evaluate next.
    double other_end = 0;     // The end of the line that the second stage evaluates.
  };

  Eigen::VectorXd Probe(int index) const override;
  int Advance(std::span<const double> values) override;
  void TransferPlan(Archive& archive) override;

  Eigen::VectorXd base_;
  double base_value_ = 0;
  std::vector<Line> lines_;
  // The joint point, and its change from the base's value if the function is separable.
  Eigen::VectorXd joint_;
  double joint_change_ = 0;
  int stages_ = 0;
  int last_gain_ = 0;  // The stage that brought the last gain.
};

}  // namespace natgrad
