// Finds the point of a box that the models favour: the lowest score among those that keep the
// limits or, if there are none, the one that breaks them least. It always keeps the rules.
//
// The solver refines two starts by SLSQP: the anchor, and the best of some random points. Ordered
// variables are first treated as continuous. They are then rounded in a few ways, and the
// continuous variables are solved again for each rounding.
#pragma once

#include <Eigen/Core>
#include <optional>
#include <vector>

#include "core/local/planning/evidence.h"
#include "core/local/planning/models/output_models.h"
#include "core/local/planning/steps/box.h"
#include "core/local/planning/steps/rule_constraints.h"
#include "core/model/smooth_solver.h"

namespace natgrad {

// How a step treats the uncertainty of the models. Both numbers count standard deviations.
struct RiskAttitude {
  double optimism = 0;  // Taken off the objective.
  double caution = 0;   // Added to each constraint.
  // Whether the point may be one that has a result or is in flight.
  bool may_repeat = false;
};

// A point with the models' predictions for it.
struct Candidate {
  Point point;
  Eigen::VectorXd offset;
  double violation = 0;  // The norm of the limits that do not hold.
  double score = 0;      // Acquisition::Score.
};

class StepSolver {
 public:
  // The arguments must outlive the solver.
  StepSolver(const StepSpace& coordinates, const OutputModels& models,
             const Acquisition& acquisition, const Evidence& evidence, Random& random)
      : coordinates_(coordinates),
        models_(models),
        acquisition_(acquisition),
        evidence_(evidence),
        random_(random) {}

  // Returns nothing if no allowed point was found. With a `sample_count` of zero, only the anchor
  // is refined.
  std::optional<Candidate> Solve(const Box& box, const RiskAttitude& attitude, int sample_count);

  // As Solve, but it refines only `start`, which must lie in the box.
  std::optional<Candidate> SolveFrom(const Box& box, const RiskAttitude& attitude,
                                     const Point& start);

 private:
  void MeasureScales(const std::vector<Point>& samples, const Eigen::VectorXd& center);
  Candidate Rate(Point point) const;
  void Consider(Candidate candidate);
  void Refine(const Point& start);
  std::vector<Point> Roundings(const Eigen::VectorXd& relaxed, const Point& start);
  Point PointAt(const Eigen::VectorXd& offset, const Point& choices) const;

  // Minimizes from `from`, changing only the coordinates from `first_free` on. Returns an offset.
  Eigen::VectorXd Descend(const Point& from, int first_free) const;
  SmoothProblem ProblemIn(const Subspace& subspace) const;
  Eigen::VectorXd ReduceViolation(const Subspace& subspace, const RuleConstraints& rules,
                                  const Eigen::VectorXd& start) const;
  Eigen::VectorXd ReduceScore(const Subspace& subspace, const RuleConstraints& rules,
                              const Eigen::VectorXd& start) const;
  double Violation(const Eigen::VectorXd& offset) const;

  const StepSpace& coordinates_;
  const OutputModels& models_;
  const Acquisition& acquisition_;
  const Evidence& evidence_;
  Random& random_;

  // The arguments of the current Solve.
  Box box_;
  RiskAttitude attitude_;
  // How much the score and each limit vary in the box.
  double score_scale_ = 1;
  std::vector<double> limit_scales_;
  std::optional<Candidate> best_;
};

}  // namespace natgrad
