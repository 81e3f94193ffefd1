// What a session's runs that reached their end have shown.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/stopping/curve.h"

namespace natgrad::stopping {

struct FinishedRun {
  Curve curve;  // It has a knot.
  double value = 0;
  bool feasible = false;
};

class FinishedRuns {
 public:
  explicit FinishedRuns(bool noisy) : noisy_(noisy) {}

  // The curve may be empty.
  void Add(Curve curve, double value, bool feasible);

  // The runs that are remembered, oldest first: the first few, the best, and the newest. Once
  // stopping has begun only good trials finish, so only the first show how poor ones end.
  std::span<const FinishedRun> runs() const { return runs_; }

  // The best feasible value, also of runs without a curve.
  std::optional<double> best() const;

  // The value to beat. Under noise the best value is a lucky draw, so this is a slightly worse one.
  std::optional<double> Bar() const;

  // Whether curves end at about their trials' values, so that they show the objective itself.
  bool curves_show_objective() const { return curves_show_objective_; }

  // Whether the order of the curves in their second halves agrees with that of the final values, or
  // with its reverse, beyond chance. A forecast's own evidence is tested at every step, so on
  // curves of pure noise it would now and then pass.
  bool curves_predict() const { return curves_predict_; }

  // The share of its steps that a run at `step` has typically done. It is 1 if the run may be near
  // its end, or if no finished run came as far.
  double ShareDone(double step) const;

  // Whether a curve has lacked a finite value for much longer than any that reached its end.
  bool HasDiverged(const Curve& curve) const;

 private:
  void ForgetOne();
  bool CurvesEndAtValues() const;
  bool CurvesCorrelateWithValues() const;

  bool noisy_;
  std::vector<FinishedRun> runs_;
  std::vector<double> leading_values_;  // The best few feasible values, best first.
  int64_t feasible_count_ = 0;
  bool curves_show_objective_ = true;
  bool curves_predict_ = false;
  int64_t longest_warm_up_ = 0;
  int64_t longest_gap_ = 0;
};

}  // namespace natgrad::stopping
