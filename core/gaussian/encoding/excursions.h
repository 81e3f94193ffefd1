// A local search over the discrete variables, which a run makes when it has converged in a space
// with both discrete and continuous variables. It is this project's own heuristic, in two stages:
// - A "sweep" evaluates the best point with each single change of a discrete variable, since
//   sampling may have missed some.
// - A change often pays only after the other variables have adapted to it. So an "excursion"
//   searches again from the best point, with one discrete variable held at another value.
//
// An excursion that beats the best point continues as the run. One that narrows without beating it
// is abandoned long before it would converge.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "absl/container/flat_hash_set.h"
#include "core/gaussian/encoding/encoding.h"
#include "core/gaussian/encoding/level_changes.h"
#include "core/optimizer.h"

namespace natgrad {

// Tracks a run's best point, and decides which sweep point or excursion comes next.
class Excursions {
 public:
  // With `noisy`, or in a space that is not mixed, there are no sweeps and no excursions.
  Excursions(const Space& space, bool noisy);

  // Records the result of one of the run's samples. A new best result releases the held variable.
  void Observe(const Point& point, const Outcome& outcome, Encoding& encoding);

  // The best outcome that was recorded, or a failure if there is none.
  const Outcome& best() const { return best_; }

  // Called after each update. Returns a reason to stop early if the continuous variables have
  // little more to gain at the current discrete values.
  std::optional<Convergence> Settled(std::span<const ScoredSample> ranked, const Encoding& encoding,
                                     const Strategy& strategy);

  // Called at convergence. Returns the strategy of the next excursion, and holds its variable in
  // `encoding`. Returns null if the run should end.
  std::unique_ptr<Strategy> StartNextExcursion(const StrategyFactory& make_strategy, Random& random,
                                               Encoding& encoding);

  // If the run ends during an excursion, moves the mean back to the best point, so that the final
  // distribution describes that point.
  void ReturnToBest(Encoding& encoding, Strategy& strategy) const;

  // Returns the next point of the sweep, if one is due. These go out before the strategy's samples.
  std::optional<Point> ProposeSweepPoint(Ticket ticket);

  // Forgets `ticket`, and returns whether it named a point of a sweep.
  bool EndSweepTicket(Ticket ticket) {
    return !sweep_tickets_.empty() && sweep_tickets_.erase(ticket);
  }

  // Records the result of a sweep's point. Returns a strategy centered there if the result is a new
  // best, and otherwise null.
  std::unique_ptr<Strategy> ObserveSweepPoint(const Point& point, const Outcome& outcome,
                                              const StrategyFactory& make_strategy,
                                              Encoding& encoding);

  void Transfer(Archive& archive) {
    archive(best_, best_point_, sweep_, sweeping_, sweep_tickets_, holds_, failures_, ties_);
  }

 private:
  // Records the result if it is a new best, and returns whether it is.
  bool RecordIfBest(const Point& point, const Outcome& outcome);

  Space space_;
  bool enabled_;
  Outcome best_ = Outcome::Failure();
  Point best_point_;

  LevelChanges sweep_;  // The changes that a sweep tries.
  bool sweeping_ = false;
  absl::flat_hash_set<Ticket> sweep_tickets_;

  LevelChanges holds_;  // The changes that excursions hold.
  int failures_ = 0;    // Excursions begun since the last new best.
  int ties_ = 0;        // Generations in a row whose best samples tied.
};

}  // namespace natgrad
