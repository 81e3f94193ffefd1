#include "core/boolean/portfolio.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/support/stable_hash.h"

namespace natgrad {
namespace {

// These constants are heuristics with no derivation. bench/boolean_evaluations.py and
// bench/boolean_suite.py measure their effect.
//
// The next four count evaluations for each spin. A budget below the first goes to annealing alone.
constexpr int kLeastModelBudget = 12;
// The end of a larger budget that goes to annealing.
constexpr int kClosingAnnealing = 5;
// How long the model leads without showing progress.
constexpr int kModelTrial = 40;
// Without a budget, the search stops after so long without a gain.
constexpr int kPortfolioPatience = 100;

// The model's share of the evaluations: while it progresses, just after it has stalled, and at
// least.
constexpr double kMostModelShare = 0.9;
constexpr double kStalledModelShare = 0.3;
constexpr double kLeastModelShare = 0.05;
// Caps what the model's search is owed, so that it does not take a burst of asks.
constexpr double kMaxModelCredit = 2;
// A model progresses when its error falls to this share. It then keeps the lead until its results
// have grown by the factor kModelGrace.
constexpr double kModelProgress = 0.7;
constexpr double kModelGrace = 1.5;

void KeepBetter(std::optional<Solution>& kept, const Solution& result) {
  if (!result.outcome.failed && (!kept || RanksBefore(result.outcome, kept->outcome)))
    kept = result;
}

}  // namespace

Portfolio::Portfolio(int spins, bool noisy, uint64_t seed)
    : spins_(spins),
      noisy_(noisy),
      model_(spins, noisy, CombineHash(seed, 1)),
      pyramid_(CombineHash(seed, 2)),
      annealer_(spins, kUsualAnnealing, seed) {}

SpinVector Portfolio::Propose(Ticket ticket, const SearchProgress& progress) {
  if (ShouldAnneal(progress)) {
    annealing_.insert(ticket);
    ++annealed_;
    return annealer_.Propose(ticket, progress);
  }
  if (model_.has_probe()) return model_.Propose(ticket, progress);
  model_credit_ = std::min(model_credit_ + ModelShare(), kMaxModelCredit);
  if (model_credit_ < 1) {
    if (std::optional<SpinVector> spins = ProposeFromPyramid(ticket, progress)) return *spins;
  } else {
    model_credit_ -= 1;
  }
  return model_.Propose(ticket, progress);
}

bool Portfolio::ShouldAnneal(const SearchProgress& progress) const {
  if (!progress.budget || model_.models().leader().exact) return false;
  const bool only_annealed = progress.proposals == annealed_;
  return *progress.proposals_left() <
         (only_annealed ? kLeastModelBudget : kClosingAnnealing) * spins_;
}

double Portfolio::ModelShare() const {
  if (model_.full()) return 0;
  // Under noise, single flips tell little.
  if (pyramid_.local_optima() == 0) return noisy_ ? kMostModelShare : 0;
  if (model_.solved()) return kLeastModelShare;
  const double patience = std::max(1.0 * kModelTrial * spins_, kModelGrace * rows_at_progress_);
  if (model_.rows() < patience) return kMostModelShare;
  return std::max(kLeastModelShare, kStalledModelShare * patience / model_.rows());
}

bool Portfolio::BestIsLocalOptimum(const SearchProgress& progress) const {
  return progress.best && !RanksBefore(progress.best->outcome, pyramid_.best_local_optimum());
}

std::optional<SpinVector> Portfolio::ProposeFromPyramid(Ticket ticket,
                                                        const SearchProgress& progress) {
  if (std::optional<SpinVector> spins = pyramid_.Propose(ticket)) return spins;
  // With many workers, the spare ones sample for the model until the first climb has ended.
  if (!pyramid_.has_room() || (climbers_ > 0 && pyramid_.local_optima() == 0)) return std::nullopt;
  const bool take_probe = probe_start_ && (!unguided_start_ || climbers_ % 2 != 0);
  std::optional<Solution> start = std::exchange(take_probe ? probe_start_ : unguided_start_, {});
  if (model_.solved() && !BestIsLocalOptimum(progress) && !noisy_) start = progress.best;
  if (!start) return std::nullopt;
  pyramid_.StartClimber(*start);
  ++climbers_;
  return pyramid_.Propose(ticket);
}

void Portfolio::Observe(Ticket ticket, const Solution& result, const SearchProgress& progress) {
  best_results_.Add(result);
  if (annealing_.erase(ticket) > 0) {
    annealer_.Observe(ticket, result, progress);
    return model_.AdvanceRefit(progress);
  }
  annealer_.Observe(kNoTicket, result, progress);
  if (pyramid_.Observe(ticket, result)) return model_.AdvanceRefit(progress);

  const bool probe = model_.IsProbe(ticket);
  KeepBetter(probe ? probe_start_ : unguided_start_, result);
  if (probe && result.outcome.feasible()) pyramid_.AddDonor(result.spins);
  model_.Observe(ticket, result, progress);

  const double error = 1 - model_.models().leader().held_out_rank_correlation.value_or(0);
  if (error < kModelProgress * least_error_) {
    least_error_ = error;
    rows_at_progress_ = model_.rows();
  }
}

void Portfolio::Withdraw(Ticket ticket) {
  annealing_.erase(ticket);
  annealer_.Withdraw(ticket);
  pyramid_.Withdraw(ticket);
  model_.Withdraw(ticket);
}

std::optional<std::string> Portfolio::ReasonToStop(const SearchProgress& progress) const {
  // The model cannot see an effect that is far smaller than the others, but single flips can.
  if (model_.solved() && (noisy_ || BestIsLocalOptimum(progress))) {
    return model_.ReasonToStop(progress);
  }
  return StallReason(progress, kPortfolioPatience * (spins_ + 1));
}

Distribution Portfolio::Describe() const {
  Distribution distribution = model_.Describe();
  distribution.algorithm = "boolean-portfolio";
  distribution.updates += annealer_.Describe().updates;
  distribution.restarts = std::max<int64_t>(climbers_ - 1, 0);
  distribution.marginals = best_results_.Marginals();
  return distribution;
}

void Portfolio::Transfer(Archive& archive) {
  archive(model_, pyramid_, annealer_, annealing_, annealed_, model_credit_, unguided_start_,
          probe_start_, climbers_, least_error_, rows_at_progress_, best_results_);
}

}  // namespace natgrad
