// Waiting for events and file descriptors together.
#pragma once

#include <poll.h>

#include <initializer_list>
#include <span>

#include "absl/time/time.h"
#include "client/worker/process/descriptor.h"

namespace natgrad::worker {

// A flag that is set once. A signal handler may set it, and a thread may wait for it and for pipes
// at the same time.
class Event {
 public:
  Event();

  void Set() const;
  bool is_set() const { return Wait(absl::ZeroDuration()); }
  // Waits, and returns whether the event was set within `timeout`.
  bool Wait(absl::Duration timeout = absl::InfiniteDuration()) const;

  // Readable once the event is set.
  int descriptor() const { return descriptor_.get(); }

 private:
  Descriptor descriptor_;
};

// Waits, and returns whether any of the descriptors became ready within `timeout`.
bool WaitForAny(std::initializer_list<int> descriptors,
                absl::Duration timeout = absl::InfiniteDuration());
bool WaitForAny(std::span<pollfd> watched, absl::Duration timeout);

// The two ways to end a worker early. Whoever sets `abort` sets `drain` too.
struct Stop {
  // Start nothing new.
  const Event& drain;
  // End what is running.
  const Event& abort;
};

}  // namespace natgrad::worker
