#pragma once

#include <initializer_list>

#include "absl/time/time.h"
#include "client/worker/descriptor.h"

namespace natgrad::worker {

// A flag that is set once. A signal handler may set it, and a thread may wait for it and for pipes
// at the same time.
class Event {
 public:
  Event();

  void Set() const;
  bool is_set() const { return Wait(absl::ZeroDuration()); }
  // Whether it was set within `timeout`.
  bool Wait(absl::Duration timeout = absl::InfiniteDuration()) const;

  // Readable once the event is set.
  int descriptor() const { return descriptor_.get(); }

 private:
  Descriptor descriptor_;
};

// Whether any of the descriptors became readable within `timeout`.
bool WaitForAny(std::initializer_list<int> descriptors,
                absl::Duration timeout = absl::InfiniteDuration());

}  // namespace natgrad::worker
