#include "core/analysis/bound/lower_bound.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/analysis/bound/linear_program.h"
#include "core/analysis/bound/relaxation.h"
#include "core/analysis/bound/value_grid.h"

namespace natgrad {
namespace {

// Bounds the growth of the program in one round. The value is not tuned.
constexpr size_t kCutsPerRound = 2'000;

LowerBound CutAndSolve(const Polynomial& polynomial, int64_t work) {
  Relaxation relaxation(polynomial);
  LinearProgram program(relaxation.costs());
  LowerBound bound{.value = program.CertifiedBound()};
  while (work > 0) {
    std::vector<Inequality> cuts = relaxation.Separate(program.point(), work);
    if (cuts.empty()) {
      bound.converged = work > 0;
      break;
    }
    cuts.resize(std::min(cuts.size(), kCutsPerRound));
    program.Add(cuts);
    const bool solved = program.Solve(work);
    bound.value = std::max(bound.value, program.CertifiedBound());
    if (!solved) break;
    program.DropIdle();
  }
  return bound;
}

double SumRoundedDown(double left, double right) {
  const double sum = left + right;
  const bool exact = sum - left == right && sum - right == left;
  return exact ? sum : std::nextafter(sum, -HUGE_VAL);
}

}  // namespace

absl::StatusOr<LowerBound> BoundMinimum(const Polynomial& polynomial, int64_t work) {
  if (polynomial.size() > kMaxBoundTerms) {
    return absl::InvalidArgumentError(absl::StrCat(
        "there are ", polynomial.size(), " terms; the limit for a bound is ", kMaxBoundTerms));
  }
  Polynomial varying = Simplified(polynomial);
  double constant = 0;
  if (!varying.empty() && varying.front().monomial.empty()) {
    constant = varying.front().coefficient;
    varying.erase(varying.begin());
  }
  if (varying.empty()) return LowerBound{.value = constant, .converged = true};
  LowerBound bound = CutAndSolve(varying, work);
  bound.value = SumRoundedDown(constant, RaiseToValueGrid(varying, bound.value));
  return bound;
}

}  // namespace natgrad
