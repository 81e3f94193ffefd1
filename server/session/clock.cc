#include "server/session/clock.h"

#include <chrono>
#include <map>
#include <mutex>

namespace natgrad::server {
namespace {

// Smaller corrections of the wall clock are ignored. The size was not tuned.
constexpr absl::Duration kLeastJump = absl::Seconds(1);

}  // namespace

struct Clock::State {
  // A stall makes the earlier, shorter ones irrelevant.
  void NoteStall(absl::Duration length, absl::Time end) {
    if (length < kLeastStall) return;
    stall_ends.erase(stall_ends.begin(), stall_ends.upper_bound(length));
    stall_ends[length] = end;
  }

  Reading wall;
  Reading steady;
  std::mutex mutex;
  // Guarded by mutex.
  absl::Time last_wall = wall();
  absl::Time last_steady = steady ? steady() : last_wall;
  // The end of the last stall of each length. Of two entries, the shorter stall is the later one.
  std::map<absl::Duration, absl::Time> stall_ends = {{absl::InfiniteDuration(), last_wall}};
};

Clock::Clock(Reading wall, Reading steady)
    : state_(new State{.wall = std::move(wall), .steady = std::move(steady)}) {}

absl::Time Clock::operator()() const {
  State& state = *state_;
  if (!state.steady) return state.wall();
  const std::lock_guard lock(state.mutex);
  const absl::Time wall = state.wall();
  const absl::Time steady = state.steady();
  const absl::Duration passed = steady - std::exchange(state.last_steady, steady);
  const absl::Duration jump = wall - std::exchange(state.last_wall, wall) - passed;
  state.NoteStall(absl::AbsDuration(jump) >= kLeastJump ? absl::InfiniteDuration() : passed, wall);
  return wall;
}

absl::Time Clock::LastStall(absl::Duration least_length) const {
  const std::lock_guard lock(state_->mutex);
  return state_->stall_ends.lower_bound(least_length)->second;
}

void Clock::NoteStall(absl::Duration length) const {
  const absl::Time now = (*this)();
  const std::lock_guard lock(state_->mutex);
  state_->NoteStall(length, now);
}

absl::Time SteadyNow() {
  return absl::UnixEpoch() + absl::FromChrono(std::chrono::steady_clock::now().time_since_epoch());
}

}  // namespace natgrad::server
