// The server's clock, which tests replace with their own.
#pragma once

#include <concepts>
#include <functional>
#include <memory>

#include "absl/time/time.h"

namespace natgrad::server {

// Gives the time, and remembers stalls: spans in which the server could not take calls, because its
// process or disk stood still or the wall clock jumped. Workers cannot renew their leases during a
// stall, so it must not count as their silence. Copies share their stalls. Safe for concurrent use.
class Clock {
 public:
  using Reading = std::function<absl::Time()>;

  // Shorter stalls are the usual delays of a busy machine, and are ignored. The length was not
  // tuned.
  static constexpr absl::Duration kLeastStall = absl::Milliseconds(150);

  // Makes a clock from a source that never jumps. Only NoteStall gives it stalls.
  template <std::invocable Now>
    requires(!std::same_as<Now, Clock>)
  Clock(Now now) : Clock(std::move(now), nullptr) {}

  // Makes a clock that counts the time between two readings as a stall, so a StallWatch must keep
  // reading it. A jump of `wall` against `steady` is a stall of unknown length.
  Clock(Reading wall, Reading steady);

  absl::Time operator()() const;

  // Returns when the last stall of at least that length ended. The clock's creation counts as the
  // end of an infinite stall.
  absl::Time LastStall(absl::Duration least_length) const;
  // Notes a stall that ends now. An outage of unknown length counts as infinite.
  void NoteStall(absl::Duration length = absl::InfiniteDuration()) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

// Returns a time that never jumps. Only differences between its values have a meaning.
absl::Time SteadyNow();

}  // namespace natgrad::server
