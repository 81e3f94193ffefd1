// Ranks a generation under constraints g_i <= 0 by an augmented Lagrangian,
//
//   f + sum_i (lambda_i u_i + mu u_i^2 / 2),   u_i = max(g_i, -lambda_i / mu),
//
// with f and each g_i in units of their recent standard deviations. The coefficients are not nudged
// from one generation to the next, but solved for: lambda is the multiplier of the linearized
// problem within a trust region (local_model.h), and mu the curvature that the region implies.
//
// The distribution then centers on the active constraints, where few of its samples are feasible.
// So each generation also gets a probe: a position that the same model puts just inside them.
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

class Lagrangian {
 public:
  // Replaces the outcomes of a ranked generation by their scores, and ranks it again. Failures stay
  // last, after results with a raised flag. Without a model it changes nothing and makes no probe.
  void Rerank(std::vector<ScoredSample>& ranked);

  bool has_probe() const { return probe_.has_value(); }

  // Only the sample's position is set.
  Sample TakeProbe(Ticket ticket);

  // Fits the margins of later probes to the error of this one's predictions. Does nothing if
  // `ticket` is not a probe in flight.
  void LandProbe(Ticket ticket, const Outcome& outcome);

  // The last one, as long as a constraint is near.
  const std::optional<Eigen::VectorXd>& feasible_probe() const { return feasible_probe_; }

  // In the problem's own units, as of the last generation.
  const std::vector<double>& multipliers() const { return multipliers_; }

  void Transfer(Archive& archive) {
    archive(outcomes_, positions_, multipliers_, curvature_, errors_, probe_, probes_in_flight_,
            feasible_probe_);
  }

 private:
  class Subproblem;

  struct Prediction {
    void Transfer(Archive& archive) { archive(index, half_deviation, level); }

    int index = 0;
    double half_deviation = 1;
    double level = 0;  // In standard deviations.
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

  // Recent successes, oldest first.
  std::vector<Outcome> outcomes_;
  std::vector<Eigen::VectorXd> positions_;

  std::vector<double> multipliers_;
  double curvature_ = 1;

  std::vector<double> errors_;  // Of the probes' predictions, in standard deviations.
  std::optional<Probe> probe_;
  absl::flat_hash_map<Ticket, Probe> probes_in_flight_;
  std::optional<Eigen::VectorXd> feasible_probe_;
};

}  // namespace natgrad
