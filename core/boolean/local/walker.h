// A point that moves by trying flips, with any number of tries in flight.
//
// A result is late if the point has moved since the try began. Late moves that would have been
// accepted are collected and tried again together, so a fleet gains many moves in each round trip
// as long as they do not interact.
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
  // By how much a value may rise in a move that is accepted. Unset, it must fall.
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
  // Nothing if there are none, or if the last ones are still in flight.
  std::optional<SpinVector> ProposeLateMoves(Ticket ticket);

  // Each ends the try and returns it, if the ticket is this walker's.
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
  std::map<int, int8_t> late_spins_;
  Tolerance late_tolerance_;
  bool retrying_ = false;
};

}  // namespace natgrad
