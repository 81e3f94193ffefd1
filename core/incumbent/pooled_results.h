// All results at one point of a noisy problem, and what they show.
//
// A point is usually repeated because its first result was good, and perhaps lucky. So the tests
// here leave that result out, and rest on the repeats.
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

  // Of `mean`. Nothing with only one value.
  std::optional<double> StandardError() const;

  // How strongly the repeats show that the expected value is below `limit`: k ln(1 + t^2 / k), for
  // k repeats and Student's statistic t. For large k this is t^2, and for small k it allows for a
  // deviation that is small by chance. Negative if their mean is above the limit, and infinite if
  // all values are equal and not above it. There must be a repeat. The noise is taken to be at
  // least as large as the second argument says, unless all values are equal.
  double EvidenceBelow(double limit, double least_half_deviation = 0) const;

  // Whether at least 80% of the results with a value are feasible.
  bool MostlyKeepsConstraints() const;

  // Whether it does not, and by more than one result.
  bool BreaksConstraints() const {
    return !MostlyKeepsConstraints() && values - feasible_results > 1;
  }

  // The logarithm of the likelihood ratio of the repeats, between a point that keeps its
  // constraints 9 times in 10 and one that keeps them half of the time. The latter ever reaches an
  // evidence of E with a probability of at most exp(-E).
  double EvidenceOfReliability() const;

  // The same, between a point that gives a value 8 times in 10 and one that fails half of the time.
  // It asks for less, since a simulator may crash now and then at every point.
  double EvidenceOfWorking() const;

  void Transfer(Archive& archive);

  int64_t id = INT64_MAX;  // The lowest of a feasible result, or else of one with a value.
  int32_t results = 0;
  int32_t values = 0;  // The results that are no failures. All of them are in the mean.
  int32_t feasible_results = 0;
  uint32_t first_constraints = 0;  // Their hash.
  double first_value = 0;
  double mean = 0;
  double half_deviation = 0;  // Half the values' standard deviation, which cannot overflow.
};

// As PooledResults::first_constraints.
uint32_t HashOfConstraints(const Outcome& outcome);

}  // namespace natgrad
