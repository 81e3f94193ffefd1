// The interface of every algorithm, and of every wrapper around one.
//
// An optimizer minimizes, by ask and tell. The caller asks for a point with Propose, and later
// gives its result with Observe. In between the point is "in flight", and any number of points may
// be in flight at once.
//
// An optimizer is a deterministic function of its problem and of the calls made to it, so repeating
// the calls rebuilds it exactly. It is not safe for concurrent use.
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

// The caller's id for a proposed point. Tickets are positive, and each call of Propose must get a
// greater ticket than any that has named a point before.
using Ticket = int64_t;

// A ticket that no point has.
inline constexpr Ticket kNoTicket = 0;

// The upper limit on the option "population" of any algorithm.
inline constexpr int kMaxPopulation = 100'000;

// Why an optimizer has nothing more to propose.
struct Convergence {
  enum class Reason : uint8_t {
    kConverged,  // The algorithm's own criteria are met.
    kExhausted,  // Every point of a discrete space has a result.
    kAllFailed,  // Every evaluation so far has failed.
    kAllEqual,   // Every evaluation so far has given the same result.
  };

  Reason reason = Reason::kConverged;
  std::string message;  // A clause for the user, without a capital or a full stop.
};

struct Observation {
  Point point;
  Outcome outcome;
};

// A computation that Optimizer::Prepare returns. Its result is the bytes for Optimizer::Adopt.
using Preparation = std::function<std::string()>;

class Optimizer {
 public:
  virtual ~Optimizer() = default;

  // Returns a point of the space, which is then in flight under `ticket`. Returns nothing if the
  // optimizer has converged, or if it needs a result first. It can need one only while a point is
  // in flight.
  virtual std::optional<Point> Propose(Ticket ticket) = 0;

  // Returns the long computation behind the next `count` proposals, or null if they need none. The
  // computation owns everything that it reads, so it can run on any thread while other calls are
  // made. Calling Prepare is optional: without it, Propose does the work itself.
  virtual Preparation Prepare(int /*count*/) const { return nullptr; }

  // Takes the bytes that a Preparation returned, which makes the proposals that follow immediately
  // quick. Results may have arrived since Prepare, but no other point may have been proposed. A
  // caller that stores the bytes can replay its calls without repeating the computation.
  virtual void Adopt(std::string_view /*prepared*/) {}

  // Gives the result of the point that is in flight under `ticket`. Results may come in any order
  // and after any delay. An optimizer from MakeOptimizer also accepts a ticket that is no longer in
  // flight.
  virtual void Observe(Ticket ticket, const Point& point, const Outcome& outcome) = 0;

  // Gives the result of a point that was never proposed, such as one from an earlier study. It does
  // not count against the budget.
  virtual void Import(const Point& point, const Outcome& outcome) = 0;

  // Says that the point under `ticket` will get no result. Does nothing if it is not in flight.
  virtual void Withdraw(Ticket ticket) = 0;

  // Sets the total number of proposals that may be made, including past ones. Nothing means no
  // limit. The budget may change at any time.
  virtual void SetBudget(std::optional<int64_t> /*max_evaluations*/) {}

  // Sets the value at which the caller will stop, which may change at any time. Under noise, points
  // that may meet the target are repeated, and the caller's Incumbent decides when one has
  // confirmed it.
  virtual void SetTarget(std::optional<double> /*target*/) {}

  // Says that the model which Describe reports as exact is wrong. The counterexamples, if any, are
  // earlier results that the model does not reproduce.
  virtual void RefuteModel(std::span<const Observation> /*counterexamples*/) {}

  // How many points to propose together when every result is awaited before the next generation.
  virtual int GenerationSize() const = 0;

  // Returns the reason if there is nothing more to propose. A later result or a new budget may let
  // the search resume.
  virtual std::optional<Convergence> Converged() const = 0;

  virtual Distribution Describe() const = 0;

  // Saves or restores all state that changes after construction, including the random generator
  // (support/archive.h). Restoring needs a newly made optimizer for the same problem.
  virtual void Transfer(Archive& archive) = 0;
};

}  // namespace natgrad
