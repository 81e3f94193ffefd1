// The summary of all results at one point of a noisy problem, and statistical tests on it.
//
// A point is usually repeated because its first result was good, and perhaps lucky. To avoid that
// selection bias, the measures of evidence here count only the repeats.
#pragma once

#include <cstdint>
#include <optional>

#include "core/outcome.h"

namespace natgrad {

class Archive;

struct PooledResults {
  void Add(int64_t result_id, const Outcome& outcome);

  // Whether most results, failures included, are feasible.
  bool feasible() const { return feasible_results > results - feasible_results; }

  int repeats() const { return values - 1; }
  int failures() const { return results - values; }

  // The standard error of `mean`. Nothing if there is only one value.
  std::optional<double> StandardError() const;

  // How strongly the k repeats show that the expected value is below `limit`: k ln(1 + t^2 / k),
  // where t is Student's statistic. This has the form of the likelihood ratio test for a normal
  // mean with unknown variance. It tends to t^2 for large k, and for small k it allows for a
  // deviation that is small by chance.
  //
  // The result is negative if the repeats' mean is above the limit, and otherwise infinite if all
  // values are equal. Unless they are, the test assumes a standard deviation of at least twice
  // `least_half_deviation`. Requires repeats() > 0.
  double EvidenceBelow(double limit, double least_half_deviation = 0) const;

  // Whether at least 80% of the results with a value are feasible.
  bool MostlyKeepsConstraints() const;

  // Whether fewer than that are feasible, with at least two violations.
  bool BreaksConstraints() const {
    return !MostlyKeepsConstraints() && values - feasible_results > 1;
  }

  // The log likelihood ratio of the repeats, as in Wald's sequential test, between a point that is
  // feasible 9 times in 10 and one that is feasible half of the time. The second kind of point ever
  // reaches a ratio of E with a probability of at most exp(-E).
  double EvidenceOfFeasibility() const;

  // The same ratio between a point whose evaluation succeeds 8 times in 10 and one that fails half
  // of the time. This asks for less, since a simulator may crash now and then at every point.
  double EvidenceOfSuccess() const;

  void Transfer(Archive& archive);

  // The lowest id of a feasible result, or if there is none, of a result with a value.
  int64_t id = INT64_MAX;
  int32_t results = 0;
  int32_t values = 0;  // The results that did not fail. All of them count in the mean.
  int32_t feasible_results = 0;
  uint32_t first_constraints = 0;  // A hash of the first value's constraints.
  double first_value = 0;
  double mean = 0;
  // Half of the values' standard deviation, which unlike the whole cannot overflow.
  double half_deviation = 0;
};

// The hash that PooledResults::first_constraints holds.
uint32_t HashOfConstraints(const Outcome& outcome);

}  // namespace natgrad
