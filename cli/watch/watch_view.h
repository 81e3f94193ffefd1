// The forms of `natgrad watch`. All write to standard output.
#pragma once

#include <deque>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "cli/watch/session_feed.h"
#include "client/cpp/client.h"

namespace natgrad::cli {

class WatchView {
 public:
  virtual ~WatchView() = default;

  // Asks the server for as much of an overview as this form shows.
  virtual absl::StatusOr<v1::Overview> Read(const client::Session& session) = 0;
  // `failures` are those since the last call. `outage` is empty while the server answers.
  virtual void Show(const v1::Overview& overview, const std::deque<Failure>& failures,
                    const std::string& outage) = 0;
};

// A panel that is redrawn in place.
std::unique_ptr<WatchView> NewWatchScreen();
// Plain lines or JSON Lines, for a file or a pipe.
std::unique_ptr<WatchView> NewWatchLog(bool json);

}  // namespace natgrad::cli
