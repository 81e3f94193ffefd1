#include "server/query/watch_stream.h"

#include <chrono>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/status_macros.h"
#include "server/spec/limits.h"

namespace natgrad::server {
namespace {

// How often a stream looks for new events, which also gathers a fast session's changes into few
// messages. The time was not tuned: a shorter one lowers the delay, and reads the store more often.
constexpr absl::Duration kWatchInterval = absl::Milliseconds(100);
// An idle stream repeats its progress this often, because proxies end a stream that is silent for
// long. This is a third of the 15 seconds that the API promises.
constexpr std::chrono::seconds kHeartbeatInterval(5);

}  // namespace

absl::StatusOr<std::unique_ptr<WatchStream>> WatchStream::Open(Watch watch,
                                                               OpenWatchStreams& open_streams) {
  std::unique_ptr<WatchStream> stream(new WatchStream(std::move(watch), open_streams));
  if (++open_streams.count <= kMaxWatchers) return stream;
  return absl::ResourceExhaustedError(
      absl::StrCat("the project is at its limit of ", kMaxWatchers, " watchers"));
}

absl::Status WatchStream::Run(const Receiver& receiver) {
  auto last_sent = std::chrono::steady_clock::now();
  // After shutdown begins, the loop runs once more. The server of `natgrad run` ends as soon as its
  // session has stopped, and its watchers should still see that stop.
  for (bool last = false; !last;) {
    last = open_streams_.shutting_down;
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
