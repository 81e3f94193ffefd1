// The current point of a local search, which moves by trying flips of spins. Any number of tries
// may be in flight.
//
// A result is late if the point has moved since its try began. Late moves that would have been
// accepted are collected and tried again together. So many workers gain many moves in each round
// trip, as long as the moves do not interact.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/boolean/spin_search.h"

namespace natgrad {

class Walker {
 public:
  // By how much the value may rise in an accepted move. If it is unset, the value must fall.
  using Tolerance = std::optional<double>;

  struct Try {
    void Transfer(Archive& archive) { archive(flips, tolerance, before, moves_before); }

    std::vector<int> flips;  // Empty for the collected late moves.
    Tolerance tolerance;
    Outcome before;
    int64_t moves_before = 0;
  };

  Walker() = default;
  explicit Walker(Solution start) : position_(std::move(start)) {}

  const Solution& position() const { return position_; }
  int64_t moves() const { return moves_; }
  int in_flight() const { return tries_.size(); }

  SpinVector Propose(Ticket ticket, std::vector<int> flips, Tolerance tolerance);
  // Tries the collected late moves together. Returns nothing if there are none, or if the previous
  // such try is still in flight.
  std::optional<SpinVector> ProposeLateMoves(Ticket ticket);

  // Both end the try and return it, if the ticket is this walker's.
  std::optional<Try> Observe(Ticket ticket, const Solution& result);
  std::optional<Try> Withdraw(Ticket ticket);

  void MoveTo(const Solution& solution);

  void Transfer(Archive& archive) {
    archive(position_, moves_, tries_, late_spins_, late_tolerance_, retrying_);
  }

 private:
  Solution position_;
  int64_t moves_ = 0;
  absl::flat_hash_map<Ticket, Try> tries_;
  std::map<int, int8_t> late_spins_;  // The values that the collected late moves give their spins.
  Tolerance late_tolerance_;
  bool retrying_ = false;
};

}  // namespace natgrad
