#include "client/worker/process/event.h"

#include <sys/eventfd.h>

#include <algorithm>
#include <chrono>
#include <vector>

namespace natgrad::worker {

Event::Event() : descriptor_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {}

void Event::Set() const { eventfd_write(descriptor(), 1); }

bool Event::Wait(absl::Duration timeout) const { return WaitForAny({descriptor()}, timeout); }

bool WaitForAny(std::initializer_list<int> descriptors, absl::Duration timeout) {
  std::vector<pollfd> watched;
  for (const int descriptor : descriptors) watched.push_back({.fd = descriptor, .events = POLLIN});
  return WaitForAny(watched, timeout);
}

bool WaitForAny(std::span<pollfd> watched, absl::Duration timeout) {
  const auto start = std::chrono::steady_clock::now();
  while (true) {
    const absl::Duration left =
        timeout - absl::FromChrono(std::chrono::steady_clock::now() - start);
    const timespec wait = absl::ToTimespec(std::clamp(left, absl::ZeroDuration(), absl::Hours(1)));
    const int ready = ppoll(watched.data(), watched.size(), &wait, nullptr);
    if (ready > 0) return true;
    if (ready == 0 && left <= absl::Hours(1)) return false;
  }
}

}  // namespace natgrad::worker
