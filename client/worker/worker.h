#pragma once

#include <functional>
#include <string>

#include "absl/status/status.h"
#include "client/cpp/client.h"
#include "client/worker/event.h"
#include "client/worker/simulator.h"

namespace natgrad::worker {

inline constexpr int kMaxSlots = 1024;

// The callbacks come from many threads at once.
struct WorkerOptions {
  // How many simulators run at a time.
  int slots = 1;
  std::function<void(const v1::Progress&)> on_progress = [](const v1::Progress&) {};
  // A trial failed, or the server did not take a result at its word.
  std::function<void(const std::string&)> on_trouble = [](const std::string&) {};
};

// Evaluates trials until the session stops or `stop` is set, which kills the simulators and gives
// their trials back. If the server then stays silent for some seconds, `client` is closed. After an
// error, the running simulators finish and no more start.
absl::Status RunWorker(const client::Client& client, const client::Session& session,
                       const Simulator& simulator, const WorkerOptions& options, const Event& stop);

}  // namespace natgrad::worker
