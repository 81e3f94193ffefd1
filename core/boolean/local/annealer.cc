#include "core/boolean/local/annealer.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/boolean/gibbs_sampler.h"

namespace natgrad {
namespace {

// These constants are heuristics with no recorded tuning. A sweep is one try for each spin.
constexpr int kFirstCycleSweeps = 10;
// The typical rise is a moving geometric mean over about this many flips.
constexpr int kRisesRemembered = 100;
// Without a budget, the search stops after this many sweeps without a gain.
constexpr int kPatienceSweeps = 100;

}  // namespace

Annealer::Annealer(int spins, const Cooling& cooling, uint64_t seed,
                   std::optional<AllowedMoves> moves)
    : spins_(spins), cooling_(cooling), random_(seed), order_(spins), moves_(std::move(moves)) {
  std::iota(order_.begin(), order_.end(), 0);
  random_.Shuffle(order_);
}

SpinVector Annealer::Propose(Ticket ticket, const SearchProgress& progress) {
  if (!walker_) {
    if (!progress.best || progress.best->outcome.failed) {
      return moves_ ? moves_->Sample(random_) : UniformSpins(spins_, random_);
    }
    walker_.emplace(*progress.best);
  }
  const double temperature = NextTemperature(progress);
  if (std::optional<SpinVector> retry = walker_->ProposeLateMoves(ticket)) {
    return moves_ ? moves_->Nearest(*retry, random_) : *retry;
  }
  std::vector<int> flips = moves_ ? moves_->Choose(walker_->position().spins, random_)
                                  : std::vector{order_[tries_ % spins_]};
  ++tries_;
  // Metropolis's rule, drawn in advance: a rise d is below -T log(u) with probability exp(-d / T).
  return walker_->Propose(ticket, std::move(flips), -temperature * std::log1p(-random_.Uniform()));
}

double Annealer::NextTemperature(const SearchProgress& progress) {
  double length = std::ldexp(1.0 * kFirstCycleSweeps * spins_, cycles_);
  // A cycle that would leave too little for the next takes the rest of the budget.
  if (const std::optional<int64_t> left = progress.proposals_left()) {
    const double available = 1.0 * tries_in_cycle_ + std::max<int64_t>(*left, 1);
    if (available < 3 * length) length = available;
  }
  const double factor = cooling_.Temperature(std::min(1.0, ++tries_in_cycle_ / length));
  if (tries_in_cycle_ >= length && progress.proposals_left().value_or(INT64_MAX) > 1) {
    ++cycles_;
    tries_in_cycle_ = 0;
  }
  // The first sweep is greedy, which already solves an objective whose spins do not interact.
  return rises_ == 0 || tries_ < spins_ ? 0 : factor * std::exp(mean_log_rise_);
}

void Annealer::Observe(Ticket ticket, const Solution& result, const SearchProgress& progress) {
  if (!walker_) return;
  const std::optional<Walker::Try> ended = walker_->Observe(ticket, result);
  if (!ended) {
    if (RanksBefore(result.outcome, progress.best->outcome)) walker_->MoveTo(result);
    return;
  }
  if (!ended->flips.empty() && ended->before.feasible() && result.outcome.feasible()) {
    const double rise = result.outcome.value - ended->before.value;
    MeasureRise(std::abs(rise));
    if (moves_) moves_->Learn(ended->flips, result.spins, rise);
  }
}

// A fall counts too: it is the rise of the flip back.
void Annealer::MeasureRise(double rise) {
  if (!std::isnormal(rise)) return;
  mean_log_rise_ +=
      (std::log(rise) - mean_log_rise_) / std::min<int64_t>(++rises_, kRisesRemembered);
}

void Annealer::Withdraw(Ticket ticket) {
  if (walker_) walker_->Withdraw(ticket);
}

std::optional<std::string> Annealer::ReasonToStop(const SearchProgress& progress) const {
  return StallReason(progress, kPatienceSweeps * (spins_ + 1));
}

Distribution Annealer::Describe() const {
  return {.algorithm = "annealing", .updates = walker_ ? walker_->moves() : 0, .restarts = cycles_};
}

void Annealer::Transfer(Archive& archive) {
  archive(random_, walker_, tries_, cycles_, tries_in_cycle_, rises_, mean_log_rise_);
  if (moves_) archive(*moves_);
}

}  // namespace natgrad
