// The thread that notices the server's own stalls; see Clock.
#pragma once

#include <chrono>
#include <thread>

#include "server/session/clock.h"
#include "server/store/store.h"

namespace natgrad::server {

// Tells a clock when the process or its disk has stood still, so that no worker is blamed for that
// time. It has a thread of its own, since every other may have to wait for a session or the disk.
class StallWatch {
 public:
  // The store must outlive the watch.
  StallWatch(Clock clock, const Store& store)
      : thread_([clock = std::move(clock), &store](const std::stop_token& stop) {
          while (!stop.stop_requested()) {
            std::this_thread::sleep_for(absl::ToChronoNanoseconds(Clock::kLeastStall / 3));
            clock.NoteStall(absl::FromChrono(store.CommitAge()));
          }
        }) {}

 private:
  std::jthread thread_;
};

}  // namespace natgrad::server
