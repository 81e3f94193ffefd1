// The loop that sends a Watch to its client, shared by gRPC and HTTP.
#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "absl/status/statusor.h"
#include "server/query/watch.h"

namespace natgrad::server {

// Counts the open watch streams of one project, and tells them when the server is shutting down.
// Safe for concurrent use.
struct OpenWatchStreams {
  std::atomic<int> count = 0;
  std::atomic<bool> shutting_down = false;
};

// A watch that a transport sends to its client, counted against kMaxWatchers.
class WatchStream {
 public:
  // The transport's side of the stream.
  struct Receiver {
    // Returns whether the message went out.
    std::function<bool(const v1::WatchSessionResponse&)> send;
    std::function<bool()> connected;
    // Checks that the caller's token is still valid. An error ends the stream.
    std::function<absl::Status()> admitted = absl::OkStatus;
  };

  static absl::StatusOr<std::unique_ptr<WatchStream>> Open(Watch watch,
                                                           OpenWatchStreams& open_streams);

  WatchStream(const WatchStream&) = delete;
  WatchStream& operator=(const WatchStream&) = delete;
  ~WatchStream() { --open_streams_.count; }

  // Returns OK once the session has stopped, and otherwise why the stream ended.
  absl::Status Run(const Receiver& receiver);

 private:
  WatchStream(Watch watch, OpenWatchStreams& open_streams)
      : watch_(std::move(watch)), open_streams_(open_streams) {}

  Watch watch_;
  OpenWatchStreams& open_streams_;
};

}  // namespace natgrad::server
