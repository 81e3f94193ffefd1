#include "server/session/clock.h"

#include <chrono>
#include <mutex>

namespace natgrad::server {
namespace {

constexpr absl::Duration kLeastJump = absl::Seconds(1);
constexpr absl::Duration kLeastStandstill = absl::Seconds(10);

}  // namespace

struct Clock::State {
  Reading wall;
  Reading steady;
  std::mutex mutex;
  // Guarded by mutex.
  absl::Time last_wall = wall();
  absl::Time last_steady = steady ? steady() : last_wall;
  absl::Time last_break = last_wall;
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
  if (absl::AbsDuration(jump) >= kLeastJump || passed >= kLeastStandstill) state.last_break = wall;
  return wall;
}

absl::Time Clock::last_break() const {
  const std::lock_guard lock(state_->mutex);
  return state_->last_break;
}

void Clock::NoteBreak() const {
  const absl::Time now = (*this)();
  const std::lock_guard lock(state_->mutex);
  state_->last_break = now;
}

absl::Time SteadyNow() {
  return absl::UnixEpoch() + absl::FromChrono(std::chrono::steady_clock::now().time_since_epoch());
}

}  // namespace natgrad::server
