// The ways in which `natgrad watch` can show a session on standard output.
#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/text/findings/curve_text.h"
#include "cli/watch/session_feed.h"
#include "client/cpp/client.h"

namespace natgrad::cli {

// Fetches and shows the state of a session, again and again.
class WatchView {
 public:
  virtual ~WatchView() = default;

  // Asks the server for as much of an overview as this view shows.
  virtual absl::StatusOr<v1::Overview> Read(const client::Session& session) = 0;
  // Shows the state. `failures` are the trials that failed since the last call. `outage` says why
  // the server does not answer, and is empty while it does.
  virtual void Show(const v1::Overview& overview, const std::vector<RunningTrial>& running,
                    const std::deque<FailedTrial>& failures, const std::string& outage) = 0;
};

// A panel that is redrawn in place.
std::unique_ptr<WatchView> NewWatchScreen();
// Plain lines or JSON Lines, for a file or a pipe.
std::unique_ptr<WatchView> NewWatchLog(bool json);

}  // namespace natgrad::cli
