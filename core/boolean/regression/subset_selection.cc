#include "core/boolean/regression/subset_selection.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/boolean/regression/candidates.h"

namespace natgrad {
namespace {

constexpr double kExactShare = 1e-10;
constexpr int kSpareSamples = 10;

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
          candidates.Shortlist(fit, std::max(40, terms * 3 / 10), meter);
      changes += fit.AddWorthy(contenders, max_terms);
      for (size_t term = terms; term < fit.support().size(); ++term) {
        penalties.push_back(
            std::ranges::find(contenders, fit.support()[term], &Contender::monomial)->penalty);
      }
    }
    changes += fit.RemoveUnworthy(penalties);
    if (changes <= terms / 100) break;
  }
  penalties = list(/*exhaustive=*/false).SupportPenalties();
  const double unexplained = std::max(fit.residual_squares(), kExactShare * fit.total_squares());
  return (rows - std::ssize(penalties)) * std::log(unexplained / (rows - std::ssize(penalties))) +
         std::accumulate(penalties.begin() + 1, penalties.end(), 0.0);
}

}  // namespace natgrad
