#include "server/query/watch_stream.h"

#include <chrono>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/status_macros.h"
#include "server/spec/limits.h"

namespace natgrad::server {
namespace {

// Also gathers a fast session's changes into few messages.
constexpr absl::Duration kWatchInterval = absl::Milliseconds(100);
// Proxies end a stream that is silent for long. The API promises a message every 15 seconds.
constexpr std::chrono::seconds kHeartbeatInterval(5);

}  // namespace

absl::StatusOr<std::unique_ptr<WatchStream>> WatchStream::Open(Watch watch, StreamCensus& census) {
  std::unique_ptr<WatchStream> stream(new WatchStream(std::move(watch), census));
  if (++census.open <= kMaxWatchers) return stream;
  return absl::ResourceExhaustedError(
      absl::StrCat("the project is at its limit of ", kMaxWatchers, " watchers"));
}

absl::Status WatchStream::Run(const Receiver& receiver) {
  auto last_sent = std::chrono::steady_clock::now();
  // One more look at the end: the server of `natgrad run` ends as soon as its session has stopped.
  for (bool last = false; !last;) {
    last = census_.ending;
    NATGRAD_RETURN_IF_ERROR(receiver.admitted());
    if (std::chrono::steady_clock::now() - last_sent >= kHeartbeatInterval) watch_.RequestMessage();
    NATGRAD_ASSIGN_OR_RETURN(const std::optional<v1::WatchSessionResponse> message, watch_.Next());
    if (!receiver.connected() || (message && !receiver.send(*message))) {
      return absl::CancelledError("the watcher left");
    }
    if (message) last_sent = std::chrono::steady_clock::now();
    if (watch_.ended()) return absl::OkStatus();
    if (!last && watch_.caught_up()) absl::SleepFor(kWatchInterval);
  }
  return absl::UnavailableError("the server is shutting down");
}

}  // namespace natgrad::server
