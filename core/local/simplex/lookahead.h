// Shares a simplex among workers. A few of them look ahead: they get the points that the classical
// method will want if the results in flight turn out middling. The simplex then takes the path
// that it would with one worker, only sooner. Guesses seldom hold for many steps, so more workers
// than that each move a vertex of their own (simplex.h).
#pragma once

#include <cstdint>
#include <deque>
#include <optional>

#include "absl/container/btree_map.h"
#include "core/local/simplex/simplex.h"

namespace natgrad {

class Lookahead {
 public:
  explicit Lookahead(int dimension);

  geometry::Position Propose(Ticket ticket, Simplex& simplex, Random& random);

  // As Simplex::Land.
  bool Land(Ticket ticket, const std::optional<Outcome>& outcome, Simplex& simplex);

  int guesses() const { return guesses_.size(); }

  // For when the simplex is rebuilt.
  void Forget();

  void Transfer(Archive& archive) { archive(guesses_, unclaimed_, calm_requests_); }

 private:
  // Of unclaimed results, of steps into the future, and of requests until a crowd is forgotten.
  int horizon() const { return 4 * max_workers_; }

  // Lets the simplex take its next point from the guesses, or else returns it.
  std::optional<geometry::Position> Advance(Ticket ticket, Simplex& simplex, Random& random);
  geometry::Position Guess(Simplex future, Random& random) const;

  std::optional<Ticket> FindGuess(const geometry::Position& position, const Simplex& simplex) const;
  std::deque<Vertex>::const_iterator FindResult(const geometry::Position& position,
                                                const Simplex& simplex) const;

  int max_workers_;
  absl::btree_map<Ticket, geometry::Position> guesses_;  // In flight, and not yet wanted.
  std::deque<Vertex> unclaimed_;                         // The latest results of such guesses.
  int64_t calm_requests_;  // Since there were more than `max_workers_`.
};

}  // namespace natgrad
