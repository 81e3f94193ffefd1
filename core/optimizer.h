// The interface of every algorithm, and of everything that wraps one.
//
// An optimizer minimizes. It is a deterministic function of its problem and of the calls made to
// it, so repeating the calls rebuilds it exactly. It is not safe for concurrent use.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/distribution.h"
#include "core/outcome.h"
#include "core/space/space.h"

namespace natgrad {

class Archive;

// The caller's name for a point. Tickets are positive, and each Propose gets a greater one than
// any that has named a point before.
using Ticket = int64_t;

// Names no point.
inline constexpr Ticket kNoTicket = 0;

inline constexpr int kMaxPopulation = 100'000;

struct Convergence {
  enum class Reason : uint8_t { kConverged, kExhausted, kAllFailed, kAllEqual };

  Reason reason = Reason::kConverged;
  std::string message;  // A clause for the user, without a capital or a full stop.
};

struct Observation {
  Point point;
  Outcome outcome;
};

// See Optimizer::Prepare.
using Preparation = std::function<std::string()>;

class Optimizer {
 public:
  virtual ~Optimizer() = default;

  // A point of the space, which is in flight under `ticket` from now on. Nothing means that the
  // optimizer has converged or needs a result first, which it may only while a point is in flight.
  virtual std::optional<Point> Propose(Ticket ticket) = 0;

  // The long computation behind the next `count` proposals, or null if they need none. It owns all
  // that it reads, so it can run on any thread while other calls are made. A caller may ignore
  // this: Propose then does the work itself.
  virtual Preparation Prepare(int /*count*/) const { return nullptr; }

  // Takes what a preparation returned, so that the proposals that follow at once are quick. Results
  // may have come since Prepare, but no other proposal. A caller that keeps the bytes can repeat
  // the calls without repeating the computation.
  virtual void Adopt(std::string_view /*prepared*/) {}

  // The result of the point that is in flight under `ticket`. Results come in any order and after
  // any delay. What MakeOptimizer returns also takes one whose ticket is no longer in flight.
  virtual void Observe(Ticket ticket, const Point& point, const Outcome& outcome) = 0;

  // The result of a point that was never proposed, as from an earlier study. It costs no budget.
  virtual void Import(const Point& point, const Outcome& outcome) = 0;

  // Ends a flight without a result. Does nothing if `ticket` is not in flight.
  virtual void Withdraw(Ticket ticket) = 0;

  // The number of proposals that may be made in all, past ones included. It can change at any time.
  virtual void SetBudget(std::optional<int64_t> /*max_evaluations*/) {}

  // The value at which the caller will stop. It can change at any time. Under noise, points that
  // may meet it are repeated; the caller's Incumbent says when they have confirmed it.
  virtual void SetTarget(std::optional<double> /*target*/) {}

  // Says that the model which Describe calls exact is not. The counterexamples, if any, are earlier
  // results that the model misses.
  virtual void RefuteModel(std::span<const Observation> /*counterexamples*/) {}

  // How many points to propose together when every result is awaited before the next generation.
  virtual int GenerationSize() const = 0;

  // Why there is nothing more to propose. A later result or a new budget may take it back.
  virtual std::optional<Convergence> Converged() const = 0;

  virtual Distribution Describe() const = 0;

  // Saves or restores, as the archive directs, all that changes after construction, the random
  // generator included. Restoring starts from a new optimizer for the same problem.
  virtual void Transfer(Archive& archive) = 0;
};

}  // namespace natgrad
