#pragma once

#include <concepts>
#include <functional>
#include <memory>

#include "absl/time/time.h"

namespace natgrad::server {

// The time now, and when the server last stalled. A span across a stall says nothing about how long
// a worker was silent. Copies share their stalls. Safe for concurrent use.
class Clock {
 public:
  using Reading = std::function<absl::Time()>;

  // Shorter ones are the usual delays of a busy machine.
  static constexpr absl::Duration kLeastStall = absl::Milliseconds(150);

  // One that never jumps.
  template <std::invocable Now>
    requires(!std::same_as<Now, Clock>)
  Clock(Now now) : Clock(std::move(now), nullptr) {}

  // The time between two readings counts as a stall, so a StallWatch must keep reading it. When
  // `wall` jumps against `steady`, that is a stall of unknown length.
  Clock(Reading wall, Reading steady);

  absl::Time operator()() const;

  // When the last stall of at least that length ended. The clock's making is its first.
  absl::Time LastStall(absl::Duration least_length) const;
  // Notes one that ends now. An outage of unknown length is an infinite one.
  void NoteStall(absl::Duration length = absl::InfiniteDuration()) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

// It never jumps, and its origin means nothing.
absl::Time SteadyNow();

}  // namespace natgrad::server
