#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "absl/status/statusor.h"
#include "server/query/watch.h"

namespace natgrad::server {

// What the streams of one project share. Safe for concurrent use.
struct StreamCensus {
  std::atomic<int> open = 0;
  std::atomic<bool> ending = false;
};

// A watch that a transport sends to its client, counted against kMaxWatchers.
class WatchStream {
 public:
  struct Receiver {
    // Returns whether the message went out.
    std::function<bool(const v1::WatchSessionResponse&)> send;
    std::function<bool()> connected;
    // An error ends the stream.
    std::function<absl::Status()> admitted = absl::OkStatus;
  };

  static absl::StatusOr<std::unique_ptr<WatchStream>> Open(Watch watch, StreamCensus& census);

  WatchStream(const WatchStream&) = delete;
  WatchStream& operator=(const WatchStream&) = delete;
  ~WatchStream() { --census_.open; }

  // Returns OK once the session has stopped, and otherwise why the stream ended.
  absl::Status Run(const Receiver& receiver);

 private:
  WatchStream(Watch watch, StreamCensus& census) : watch_(std::move(watch)), census_(census) {}

  Watch watch_;
  StreamCensus& census_;
};

}  // namespace natgrad::server
