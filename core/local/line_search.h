// A nearly exact line search, by safeguarded quadratic interpolation (Nocedal and Wright,
// "Numerical Optimization", chapter 3). A finite-difference gradient costs many evaluations, so a
// few more are well spent on finding a good step.
#pragma once

#include <optional>
#include <vector>

#include "core/local/parabola.h"
#include "core/support/archive.h"

namespace natgrad {

class LineSearch {
 public:
  LineSearch() = default;

  // `value` and `slope` are those at step 0, and the slope is negative. The first step is 1, or
  // `longest` if that is less.
  LineSearch(double value, double slope, double longest);

  // The step to evaluate; nothing when the search is over.
  std::optional<double> next() const { return next_; }

  // Takes the value at next(). The value of a failure is infinite.
  void Record(double value);

  // The best step and its value. The step is 0 if nothing was better than the start.
  const Knot& best() const { return knots_[BestIndex()]; }

  void Transfer(Archive& archive) { archive(knots_, slope_, longest_, next_); }

 private:
  int BestIndex() const;
  Parabola ParabolaAround(int best) const;
  std::optional<double> Plan() const;

  std::vector<Knot> knots_;  // By rising step.
  double slope_ = 0;
  double longest_ = 0;
  std::optional<double> next_;
};

}  // namespace natgrad
