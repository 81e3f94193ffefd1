// Sparse polynomials that predict results. At the uniform distribution the Fisher matrix is the
// identity and the natural gradient is the regression of the objective on the monomials, so each
// is an estimate of that gradient to which every blind result contributes.
#pragma once

#include <optional>

#include "core/boolean/polynomial.h"
#include "core/boolean/sparse/result_table.h"
#include "core/distribution.h"
#include "core/support/paced_job.h"

namespace natgrad {

struct FitnessModel {
  bool empty() const { return polynomial.size() <= 1; }

  void Transfer(Archive& archive) {
    archive(polynomial, results, exact, expected_r2, held_out_r2, held_out_rank_correlation);
  }

  Polynomial polynomial;  // The constant comes first.
  int results = 0;
  bool exact = false;
  // From the fit itself, with an allowance for its freedom to choose terms.
  double expected_r2 = 0;
  // Of the fit before this one, on the blind results that came between the two.
  std::optional<double> held_out_r2;
  std::optional<double> held_out_rank_correlation;
};

struct FitnessModels {
  // The one that predicts better.
  const FitnessModel& leader() const;
  // The leader, in the objective's units if it is of values. Nothing if it has no terms.
  std::optional<LearnedModel> Describe() const;

  void Transfer(Archive& archive) { archive(rows, values, center, half_range, ranks, hazard); }

  int rows = 0;  // Of the table.

  // Of feasible results, as (value - center) / (2 half_range), which cannot overflow.
  FitnessModel values;
  double center = 0;
  double half_range = 1;

  // Of all results, as normal scores or another rising function of their rank. It is left empty
  // while `values` explains everything.
  FitnessModel ranks;

  // Of all results, as 0 if feasible and 1 if not.
  FitnessModel hazard;
};

// Starts from the supports of `previous`, which was fitted to the table's first rows.
FitnessModels Refit(const ResultTable& table, const FitnessModels& previous, WorkMeter& meter);

}  // namespace natgrad
