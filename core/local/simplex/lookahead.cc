#include "core/local/simplex/lookahead.h"

#include <algorithm>
#include <utility>

namespace natgrad {
namespace {

// Guessing serves up to 3/4 of a worker for each dimension, and between these limits. The rule is a
// heuristic with no recorded tuning.
constexpr int kLeastLookingAhead = 3;
constexpr int kMaxLookingAhead = 64;

// As a share of the simplex's size.
constexpr double kCoincidence = 1e-6;

// Whether two points are equal up to rounding, since the same point can be reached by sums in
// another order.
bool Coincide(const geometry::Position& left, const geometry::Position& right,
              const Simplex& simplex) {
  return geometry::Distance(left, right) <= kCoincidence * simplex.size();
}

}  // namespace

Lookahead::Lookahead(int dimension)
    : max_workers_(std::clamp(3 * dimension / 4, kLeastLookingAhead, kMaxLookingAhead)),
      calm_requests_(horizon()) {}

geometry::Position Lookahead::Propose(Ticket ticket, Simplex& simplex, Random& random) {
  const bool crowded = simplex.in_flight() + std::ssize(guesses_) >= max_workers_;
  calm_requests_ = crowded ? 0 : calm_requests_ + 1;
  while (calm_requests_ < horizon() || simplex.in_flight() == 0 || simplex.waiting() > 0) {
    if (auto position = Advance(ticket, simplex, random)) return *std::move(position);
  }
  return guesses_[ticket] = Guess(simplex, random);
}

std::optional<geometry::Position> Lookahead::Advance(Ticket ticket, Simplex& simplex,
                                                     Random& random) {
  geometry::Position position = simplex.Propose(ticket, random);
  if (const auto result = FindResult(position, simplex); result != unclaimed_.end()) {
    simplex.Observe(ticket, result->outcome);
    unclaimed_.erase(result);
  } else if (const std::optional<Ticket> guess = FindGuess(position, simplex)) {
    simplex.ChangeTicket(ticket, *guess);
    guesses_.erase(*guess);
  } else {
    return position;
  }
  return std::nullopt;
}

geometry::Position Lookahead::Guess(Simplex future, Random& random) const {
  const Outcome middling = future.MedianOutcome();
  future.ObserveAll(middling);
  for (int step = 0; step < horizon(); ++step) {
    geometry::Position position = future.Propose(kNoTicket, random);
    const auto result = FindResult(position, future);
    if (result == unclaimed_.end() && !FindGuess(position, future)) return position;
    future.Observe(kNoTicket, result == unclaimed_.end() ? middling : result->outcome);
  }
  return geometry::AtDistance(future.center(), random.Uniform() * future.size(), random);
}

bool Lookahead::Observe(Ticket ticket, const std::optional<Outcome>& outcome, Simplex& simplex) {
  auto guess = guesses_.extract(ticket);
  if (guess.empty()) return simplex.Observe(ticket, outcome);
  if (outcome) unclaimed_.push_back({std::move(guess.mapped()), *outcome});
  if (unclaimed_.size() > horizon()) unclaimed_.pop_front();
  return true;
}

void Lookahead::Forget() {
  guesses_.clear();
  unclaimed_.clear();
}

std::optional<Ticket> Lookahead::FindGuess(const geometry::Position& position,
                                           const Simplex& simplex) const {
  for (const auto& [ticket, guess] : guesses_) {
    if (Coincide(guess, position, simplex)) return ticket;
  }
  return std::nullopt;
}

std::deque<Vertex>::const_iterator Lookahead::FindResult(const geometry::Position& position,
                                                         const Simplex& simplex) const {
  return std::ranges::find_if(unclaimed_, [&](const Vertex& result) {
    return Coincide(result.position, position, simplex);
  });
}

}  // namespace natgrad
