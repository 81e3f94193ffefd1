#include "core/boolean/regression/subset_selection.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/boolean/regression/candidates.h"

namespace natgrad {
namespace {

// A fit reproduces the targets if it leaves this share of their variance: the square of
// kExactTolerance (exact_model.h).
constexpr double kExactShare = 1e-10;
// The other constants are heuristics with no recorded tuning.
//
// An exact fit needs this many samples beyond its terms.
constexpr int kSpareSamples = 10;

// A round considers this many contenders, or three for every ten terms if that is more.
constexpr int kLeastContenders = 40;
// Selection ends when a round changes at most one in so many terms.
constexpr int kTermsPerChange = 100;

bool Reproduces(const LeastSquares& fit) {
  return fit.residual_squares() <= kExactShare * fit.total_squares();
}

}  // namespace

bool IsExact(const LeastSquares& fit) {
  return Reproduces(fit) && fit.total_squares() > 0 &&
         fit.samples().rows() > std::ssize(fit.support()) + kSpareSamples;
}

double SelectSubset(LeastSquares& fit, const SelectionLimits& limits, WorkMeter& meter) {
  const int rows = fit.samples().rows();
  const int max_terms = std::min(limits.max_terms, rows * 3 / 5);
  const auto list = [&](bool exhaustive) {
    return Candidates(fit.support(), fit.samples().columns(), {limits.max_order, exhaustive},
                      meter);
  };
  std::vector<double> penalties;
  for (int round = 0; round < limits.max_rounds && !meter.cancelled(); ++round) {
    const Candidates candidates = list(/*exhaustive=*/round == 0);
    const int terms = fit.support().size();
    penalties = candidates.SupportPenalties();
    int changes = 0;
    if (!Reproduces(fit)) {
      const std::vector<Contender> contenders =
          candidates.Shortlist(fit, std::max(kLeastContenders, terms * 3 / 10), meter);
      changes += fit.SelectForward(contenders, max_terms);
      for (size_t term = terms; term < fit.support().size(); ++term) {
        penalties.push_back(
            std::ranges::find(contenders, fit.support()[term], &Contender::monomial)->penalty);
      }
    }
    changes += fit.EliminateBackward(penalties);
    if (changes <= terms / kTermsPerChange) break;
  }
  penalties = list(/*exhaustive=*/false).SupportPenalties();
  const double unexplained = std::max(fit.residual_squares(), kExactShare * fit.total_squares());
  return (rows - std::ssize(penalties)) * std::log(unexplained / (rows - std::ssize(penalties))) +
         std::accumulate(penalties.begin() + 1, penalties.end(), 0.0);
}

}  // namespace natgrad
