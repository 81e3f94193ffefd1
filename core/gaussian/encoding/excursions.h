// What a run does when it has converged in a space with both discrete and continuous variables.
//
// First it sweeps: it tries its best point with each single change of a discrete variable, as the
// margin may have missed some. But a change often pays only after the other variables have followed
// it. So then it makes excursions from the best point, each with one variable held at another
// value. One that beats that point goes on as the run, and one that settles without beating it is
// dropped long before it has converged.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "absl/container/flat_hash_set.h"
#include "core/gaussian/encoding/encoding.h"
#include "core/gaussian/encoding/level_changes.h"
#include "core/optimizer.h"

namespace natgrad {

class Excursions {
 public:
  // Under noise there are neither sweeps nor excursions.
  Excursions(const Space& space, bool noisy);

  // Takes the result of each of the run's samples, and releases the held variable at a new best.
  void Observe(const Point& point, const Outcome& outcome, Encoding& encoding);

  // The run's own best result, or a failure.
  const Outcome& best() const { return best_; }

  // Why there is little to gain from going on with the present discrete values, if so.
  std::optional<Convergence> Settled(std::span<const ScoredSample> ranked, const Encoding& encoding,
                                     const Strategy& strategy);

  // After convergence, the strategy of the next excursion. Null if the run should end.
  std::unique_ptr<Strategy> SetOut(const StrategyFactory& make_strategy, Random& random,
                                   Encoding& encoding);

  // Lets a run that ends on an excursion describe its best point.
  void ReturnHome(Encoding& encoding, Strategy& strategy) const;

  // The next point of a sweep, which comes before the strategy's samples.
  std::optional<Point> ProposeChange(Ticket ticket);

  // Returns whether the ticket was of a sweep.
  bool EndChange(Ticket ticket) { return !sweep_tickets_.empty() && sweep_tickets_.erase(ticket); }

  // Returns a strategy at the point if it is a new best, and otherwise null.
  std::unique_ptr<Strategy> ObserveChange(const Point& point, const Outcome& outcome,
                                          const StrategyFactory& make_strategy, Encoding& encoding);

  void Transfer(Archive& archive) {
    archive(best_, best_point_, sweep_, sweeping_, sweep_tickets_, holds_, failures_, ties_);
  }

 private:
  bool Improves(const Point& point, const Outcome& outcome);

  Space space_;
  bool enabled_;
  Outcome best_ = Outcome::Failure();
  Point best_point_;

  LevelChanges sweep_;
  bool sweeping_ = false;
  absl::flat_hash_set<Ticket> sweep_tickets_;

  LevelChanges holds_;
  int failures_ = 0;  // Excursions since the best result.
  int ties_ = 0;      // Generations in a row whose best samples tied.
};

}  // namespace natgrad
