// The worker: asks the server for trials, simulates several at a time, and reports the results.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "absl/status/status.h"
#include "client/cpp/client.h"
#include "client/worker/evaluator.h"

namespace natgrad::worker {

// A slot is a thread that runs one simulation at a time.
inline constexpr int kMaxSlots = 1024;

// The options of RunWorker. Its callbacks are called from many threads at once.
struct WorkerOptions {
  // How many simulators run at a time or, with a scheduler, how many jobs it has.
  int slots = 1;
  // The client's worker name.
  std::string name;
  // The command that cancels the scheduler's jobs, for messages.
  std::string cancel_command;
  // Where results wait while the server does not answer.
  std::filesystem::path unsent_folder;
  // Whether to wait for the end of a pause that this worker's failures caused, or to return.
  bool outlasts_pause = true;
  // Its on_trouble is also called for failed trials, and for results that the server did not simply
  // accept.
  EvaluatorOptions evaluator;
  std::function<void(const v1::Progress&)> on_progress = [](const v1::Progress&) {};
  // Called now and then with the number of trials whose job waits in the scheduler's queue.
  std::function<void(int)> on_queue = [](int) {};
  // Called with rare messages that the user must see.
  std::function<void(const std::string&)> on_news = [](const std::string&) {};
};

// Evaluates trials until the session stops or `stop` asks for an end. After a drain or an error,
// the running simulators finish and no more start; an abort kills them and gives their trials back.
// A scheduler's jobs are instead left to it in all three cases, for the next worker to take over.
// If the server then stays silent for some seconds, `client` is closed.
absl::Status RunWorker(const client::Client& client, const client::Session& session,
                       const Simulator& simulator, const WorkerOptions& options, const Stop& stop);

}  // namespace natgrad::worker
