// Lets an optimizer work beside open trials that it did not propose. Such "outside" trials were
// enqueued by the user, or were handed out before the optimizer was made anew.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>

#include "absl/container/flat_hash_map.h"
#include "core/problem.h"
#include "core/wrappers/forwarding.h"

namespace natgrad::server {

// Its tickets are trial ids. It does not converge while an outside trial is open, and passes that
// trial's result on as an import.
//
// Without noise, a proposal of an outside trial's point is not handed out. It stays in flight as
// the trial's "twin", and gets the trial's result.
//
// Under the generational schedule, the outside trials are like a generation of their own. Nothing
// is proposed until all have ended, and their results are then passed on in the order of their ids.
class OutsideTrials final : public ForwardingOptimizer {
 public:
  OutsideTrials(std::unique_ptr<Optimizer> inner, const Problem& problem);

  // Adds an outside trial. Observe or Withdraw ends it.
  void Reserve(Ticket ticket, const Point& point);

  std::optional<Point> Propose(Ticket ticket) override;
  Preparation Prepare(int count) const override;
  void Observe(Ticket ticket, const Point& point, const Outcome& outcome) override;
  void Withdraw(Ticket ticket) override;
  void SetBudget(std::optional<int64_t> budget) override;
  std::optional<Convergence> Converged() const override;
  void Transfer(Archive& archive) override;

 private:
  struct HeldResult {
    void Transfer(Archive& archive);

    Point point;
    Outcome outcome;
  };

  bool AwaitsGeneration() const { return generational_ && !hashes_.empty(); }
  // Forgets an outside trial, and returns its twin's inner ticket, or kNoTicket if it has no twin.
  Ticket EndReservation(Ticket ticket);
  void PassOnHeldResults();
  void PassOnBudget();

  const bool noisy_;
  const bool generational_;
  std::optional<int64_t> budget_;
  // Each twin uses up an inner ticket, so the inner tickets are ahead of the ids by this count.
  int64_t twin_count_ = 0;
  absl::flat_hash_map<Ticket, Ticket> inner_tickets_;  // Of the proposals that were handed out.
  absl::flat_hash_map<Ticket, uint64_t> hashes_;       // Of the points of the outside trials.
  // The inner ticket of each outside trial's twin, or kNoTicket, by the hash. Empty under noise.
  absl::flat_hash_map<uint64_t, Ticket> twins_;
  std::map<Ticket, HeldResult> held_;
};

}  // namespace natgrad::server
