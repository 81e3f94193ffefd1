#include "server/access/call_tally.h"

#include <algorithm>

namespace natgrad::server {

void MethodTally::Add(absl::StatusCode code, std::chrono::nanoseconds duration) {
  const double seconds = std::chrono::duration<double>(duration).count();
  ++by_code.at(static_cast<size_t>(code));
  ++by_duration.at(std::ranges::lower_bound(kUpperSeconds, seconds) - kUpperSeconds.begin());
  nanoseconds += duration.count();
}

}  // namespace natgrad::server
