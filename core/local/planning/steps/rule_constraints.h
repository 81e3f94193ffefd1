// The space's rules as constraints of one smooth solve. Unlike a measured limit, a rule is known
// exactly, so it needs no model and no safety margin.
#pragma once

#include <Eigen/Core>
#include <optional>
#include <vector>

#include "core/local/planning/steps/step_space.h"
#include "core/local/planning/steps/subspace.h"
#include "core/model/smooth_solver.h"

namespace natgrad {

class RuleConstraints {
 public:
  // Takes the rules that apply at `start` and that the subspace can affect. The choices stay as in
  // `start`. The arguments must outlive this object.
  RuleConstraints(const StepSpace& space, const Subspace& subspace, const Point& start);

  // Appends the rules to a problem in the subspace's scaled coordinates, which must have no
  // equalities yet. This object must outlive the problem.
  void AddTo(SmoothProblem& problem) const;

 private:
  struct Constraint {
    Formula excess;
    double unit;  // Dividing by it gives the constraint a slope of at most about 1.
  };

  Point PointAt(const Eigen::VectorXd& offset) const;
  // Returns nothing if the rule does not apply.
  std::optional<double> Excess(const Formula& excess, const Point& point,
                               Eigen::VectorXd& normal) const;

  const StepSpace& space_;
  const Subspace& subspace_;
  const Point& start_;
  std::vector<bool> inactive_;
  std::vector<Constraint> constraints_;  // The equalities come last.
  int equality_count_ = 0;
};

}  // namespace natgrad
