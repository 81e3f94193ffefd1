// Constraint handling for evolution strategies. Under constraints g_i <= 0, a generation is ranked
// by the augmented Lagrangian
//
//   f + sum_i (lambda_i u_i + mu u_i^2 / 2),   u_i = max(g_i, -lambda_i / mu),
//
// where f and each g_i are divided by their recent standard deviations. Here lambda_i is a Lagrange
// multiplier and mu the penalty coefficient, which the code calls the curvature.
//
// Atamna, Auger and Hansen (2016) and Dufosse and Hansen ("Augmented Lagrangian, penalty techniques
// and surrogate modeling for constrained optimization with CMA-ES", 2021) rank by the same form,
// and adapt its coefficients by a small step in each generation. This project solves for them
// instead: lambda is the multiplier of the linearized problem within a trust region
// (local_model.h), and mu is the curvature at which the step would just reach that region's edge.
//
// The distribution then centers on the active constraints, where few of its samples are feasible.
// So each generation also gets a "probe": one position that the same linear model predicts to lie
// just inside all constraints.
#pragma once

#include <Eigen/Core>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/gaussian/constraints/local_model.h"
#include "core/gaussian/sample.h"
#include "core/optimizer.h"
#include "core/support/archive.h"

namespace natgrad {

// The state of that method for one run: recent results, the coefficients, and the probes.
class Lagrangian {
 public:
  // Replaces each value in a ranked generation by its augmented Lagrangian, sorts the generation
  // again, and prepares a probe. Results that violate a flag (local_model.h) rank after the others,
  // and failures rank last. If no LocalModel can be fitted, the generation is left as it is and no
  // new probe is made.
  void Rerank(std::vector<ScoredSample>& ranked);

  bool has_probe() const { return probe_.has_value(); }

  // Hands out the prepared probe under `ticket`. Only the position of the sample is meaningful.
  Sample TakeProbe(Ticket ticket);

  // Compares a probe's outcome with its predictions, which sets the safety margins of later probes.
  // Does nothing if `ticket` is not that of a probe in flight.
  void ObserveProbe(Ticket ticket, const Outcome& outcome);

  // The position of the last probe that proved feasible. Unset while no constraint is near.
  const std::optional<Eigen::VectorXd>& feasible_probe() const { return feasible_probe_; }

  void Transfer(Archive& archive) {
    archive(outcomes_, positions_, multipliers_, curvature_, probe_errors_, probe_,
            probes_in_flight_, feasible_probe_);
  }

 private:
  class Subproblem;

  // What the model predicted for one constraint at a probe.
  struct Prediction {
    void Transfer(Archive& archive) { archive(index, half_deviation, level); }

    int index = 0;              // The constraint's position in Outcome::constraints.
    double half_deviation = 1;  // The constraint's Standardizer::half_deviation.
    double level = 0;           // The predicted value, in standard deviations.
  };

  struct Probe {
    void Transfer(Archive& archive) { archive(position, predictions); }

    Eigen::VectorXd position;
    std::vector<Prediction> predictions;
  };

  int Remember(std::span<const ScoredSample> ranked);
  Eigen::VectorXd SolveMultipliers(const LocalModel& model, const Subproblem& subproblem,
                                   std::span<const int> fresh);
  double Score(const LocalModel& model, const Eigen::VectorXd& multipliers,
               const Outcome& outcome) const;
  Eigen::VectorXd MeanWeights(const LocalModel& model, const Eigen::VectorXd& multipliers,
                              std::vector<int> fresh) const;
  std::optional<Probe> MakeProbe(const LocalModel& model, const Subproblem& subproblem,
                                 const Eigen::VectorXd& multipliers, Eigen::VectorXd weights) const;

  // The recent results that did not fail, oldest first, and their positions.
  std::vector<Outcome> outcomes_;
  std::vector<Eigen::VectorXd> positions_;

  // Lambda for each constraint as of the last generation, in the problem's own units.
  std::vector<double> multipliers_;
  double curvature_ = 1;  // mu

  // For each constraint, a running mean of the probes' prediction errors, in standard deviations.
  std::vector<double> probe_errors_;
  std::optional<Probe> probe_;
  absl::flat_hash_map<Ticket, Probe> probes_in_flight_;
  std::optional<Eigen::VectorXd> feasible_probe_;
};

}  // namespace natgrad
