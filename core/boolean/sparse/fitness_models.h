// The sparse polynomials with which "sparse-sngd" predicts results. At the uniform distribution the
// Fisher matrix is the identity, and the natural gradient is the regression of the objective on the
// monomials. So each polynomial is an estimate of that gradient, which every uniform sample
// improves.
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
  // An estimate of R^2 on new points from the fit itself, with an allowance for its freedom to
  // choose terms.
  double expected_r2 = 0;
  // How the previous fit did on the unguided results (result_table.h) that came after it.
  std::optional<double> held_out_r2;
  std::optional<double> held_out_rank_correlation;
};

struct FitnessModels {
  // Whichever of `values` and `ranks` predicts better.
  const FitnessModel& leader() const;
  // The leader, in the objective's units if it predicts values. Nothing if it has no terms.
  std::optional<LearnedModel> Describe() const;

  void Transfer(Archive& archive) { archive(rows, values, center, half_range, ranks, hazard); }

  int rows = 0;  // The number of the table's rows that were fitted.

  // Predicts the values of feasible results, as (value - center) / (2 half_range), which cannot
  // overflow.
  FitnessModel values;
  double center = 0;
  double half_range = 1;

  // Predicts all results, as normal scores or another increasing function of their rank. It is left
  // empty while `values` explains everything.
  FitnessModel ranks;

  // Predicts the risk that a result fails or is infeasible, from the labels 0 if feasible and 1 if
  // not.
  FitnessModel hazard;
};

// Fits the models to the whole table. It starts from the supports of `previous`, which was fitted
// to the table's first rows.
FitnessModels Refit(const ResultTable& table, const FitnessModels& previous, WorkMeter& meter);

}  // namespace natgrad
