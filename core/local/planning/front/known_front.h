// The front of the results so far, on a scale on which it spans about the unit cube.
#pragma once

#include <span>
#include <vector>

#include "core/local/planning/evidence.h"
#include "core/pareto/dominance.h"
#include "core/support/random.h"

namespace natgrad {

class KnownFront {
 public:
  // `values` has the objectives of each result, and at least one result is feasible. If any member
  // is within the thresholds, the others are left out.
  KnownFront(std::span<const StepResult* const> results, std::span<const Values> values,
             const Values& thresholds);

  int size() const { return members_.size(); }
  const std::vector<const StepResult*>& members() const { return members_; }
  const std::vector<Values>& scaled_values() const { return scaled_values_; }

  bool is_within_thresholds() const { return within_thresholds_; }

  // An objective's value on the front's scale. `ScaleOf` is its derivative.
  double Scaled(int objective, double value) const;
  double ScaleOf(int objective) const { return 0.5 / half_spans_[objective]; }

  // A guess at how low each objective can go, on the front's scale.
  const Values& floors() const { return floors_; }

  // The squared distance between two members on that scale.
  double SquaredDistance(int left, int right) const;

  // Draws a member. Those at the ends and beside wide gaps are the likeliest.
  int DrawLonelyMember(Random& random) const;

  // Puts the members in the order of their distance from this one.
  void SortAround(int member);

 private:
  void MeasureSpans(std::span<const Values> member_values, std::span<const Values> all_values);
  void GuessFloors(std::span<const Values> values);

  std::vector<const StepResult*> members_;
  std::vector<Values> scaled_values_;
  bool within_thresholds_ = false;
  Values least_;
  Values floors_;
  Values half_spans_;  // Halves cannot overflow.
};

}  // namespace natgrad
