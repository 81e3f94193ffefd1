#include "server/session/search/outside_trials.h"

#include <algorithm>
#include <utility>

#include "core/support/archive.h"
#include "core/support/stable_hash.h"

namespace natgrad::server {
namespace {

// A memory limit: the residuals of the held results take about 32 MB at most.
constexpr size_t kMaxHeldResiduals = 4'000'000;

}  // namespace

OutsideTrials::OutsideTrials(std::unique_ptr<Optimizer> inner, const Problem& problem)
    : ForwardingOptimizer(std::move(inner)),
      noisy_(problem.noisy),
      generational_(problem.generational) {}

void OutsideTrials::Reserve(Ticket ticket, const Point& point) {
  const uint64_t hash = StableHash(point);
  hashes_[ticket] = hash;
  if (!noisy_) twins_.try_emplace(hash, kNoTicket);
}

// The loop ends, because each outside trial gets at most one twin.
std::optional<Point> OutsideTrials::Propose(Ticket ticket) {
  if (AwaitsGeneration()) return std::nullopt;
  while (std::optional<Point> point = inner().Propose(ticket + twin_count_)) {
    const auto twin = twins_.empty() ? twins_.end() : twins_.find(StableHash(*point));
    if (twin == twins_.end() || twin->second != kNoTicket) {
      inner_tickets_[ticket] = ticket + twin_count_;
      return point;
    }
    twin->second = ticket + twin_count_;
    ++twin_count_;
    PassOnBudget();
  }
  return std::nullopt;
}

Preparation OutsideTrials::Prepare(int count) const {
  return AwaitsGeneration() ? nullptr : inner().Prepare(count);
}

void OutsideTrials::Observe(Ticket ticket, const Point& point, const Outcome& outcome) {
  if (const auto flight = inner_tickets_.extract(ticket)) {
    inner().Observe(flight.mapped(), point, outcome);
  } else if (const Ticket twin = EndReservation(ticket); twin != kNoTicket) {
    inner().Observe(twin, point, outcome);
  } else if (AwaitsGeneration() || !held_.empty()) {
    const bool fits = held_.size() * outcome.residuals.size() < kMaxHeldResiduals;
    held_[ticket] = {point, fits ? outcome : outcome.WithoutResiduals()};
  } else {
    inner().Import(point, outcome);
  }
  PassOnHeldResults();
}

void OutsideTrials::Withdraw(Ticket ticket) {
  if (const auto flight = inner_tickets_.extract(ticket)) {
    inner().Withdraw(flight.mapped());
  } else if (const Ticket twin = EndReservation(ticket); twin != kNoTicket) {
    inner().Withdraw(twin);
  }
  PassOnHeldResults();
}

Ticket OutsideTrials::EndReservation(Ticket ticket) {
  const auto hash = hashes_.extract(ticket);
  if (!hash) return kNoTicket;
  const auto twin = twins_.extract(hash.mapped());
  return twin ? twin.mapped() : kNoTicket;
}

void OutsideTrials::PassOnHeldResults() {
  if (AwaitsGeneration()) return;
  for (const auto& [ticket, held] : held_) inner().Import(held.point, held.outcome);
  held_.clear();
}

void OutsideTrials::SetBudget(std::optional<int64_t> budget) {
  budget_ = budget;
  PassOnBudget();
}

// A twin costs no evaluation, so each one raises the inner optimizer's budget by one.
void OutsideTrials::PassOnBudget() {
  if (!budget_) return inner().SetBudget(std::nullopt);
  inner().SetBudget(std::min(*budget_, INT64_MAX - twin_count_) + twin_count_);
}

std::optional<Convergence> OutsideTrials::Converged() const {
  return hashes_.empty() ? inner().Converged() : std::nullopt;
}

void OutsideTrials::HeldResult::Transfer(Archive& archive) { archive(point, outcome); }

void OutsideTrials::Transfer(Archive& archive) {
  archive(budget_, twin_count_, inner_tickets_, hashes_, twins_, held_, inner());
}

}  // namespace natgrad::server
