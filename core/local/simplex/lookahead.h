// Shares a simplex among workers by speculative evaluation. Spare workers get "guesses": the points
// that the classical method will want if the results in flight equal the median vertex's. The
// simplex then takes the path that it would with one worker, only sooner. Guesses seldom hold for
// many steps, so with more than a few workers each moves a vertex of its own instead (simplex.h).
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

  // Like Simplex::Observe, but also takes the results of guesses.
  bool Observe(Ticket ticket, const std::optional<Outcome>& outcome, Simplex& simplex);

  int guesses() const { return guesses_.size(); }

  // Drops all guesses. Call it when the simplex is rebuilt.
  void Forget();

  void Transfer(Archive& archive) { archive(guesses_, unclaimed_, calm_requests_); }

 private:
  // One limit for three things: the unclaimed results that are kept, the steps that a guess looks
  // ahead, and the requests for which guessing stays off after there were too many workers.
  int horizon() const { return 4 * max_workers_; }

  // Asks the simplex for its next point. If that point was guessed, the simplex gets the guess's
  // result or ticket, and nothing is returned. Otherwise the point is returned.
  std::optional<geometry::Position> Advance(Ticket ticket, Simplex& simplex, Random& random);
  geometry::Position Guess(Simplex future, Random& random) const;

  std::optional<Ticket> FindGuess(const geometry::Position& position, const Simplex& simplex) const;
  std::deque<Vertex>::const_iterator FindResult(const geometry::Position& position,
                                                const Simplex& simplex) const;

  int max_workers_;
  // In flight, and not yet wanted by the simplex.
  absl::btree_map<Ticket, geometry::Position> guesses_;
  std::deque<Vertex> unclaimed_;  // The latest results of such guesses.
  int64_t calm_requests_;         // The requests since there were too many workers to guess for.
};

}  // namespace natgrad
