// Finds a nearly best step along a descent direction, by parabolas. A gradient costs many
// evaluations, so a few more are well spent here.
#pragma once

#include <optional>
#include <vector>

#include "core/local/parabola.h"
#include "core/support/archive.h"

namespace natgrad {

class LineSearch {
 public:
  LineSearch() = default;

  // From the value and the negative slope at step 0. The first step is 1, or `longest`.
  LineSearch(double value, double slope, double longest);

  // The step to evaluate; nothing when the search is over.
  std::optional<double> next() const { return next_; }

  // The value at the next step, which is infinite for a failure.
  void Record(double value);

  // At step 0 if nothing was better.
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
