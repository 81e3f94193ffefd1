// Turns a trial into a result: runs the simulator, retries, and keeps the trial's folder if asked.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "client/worker/runner.h"
#include "client/worker/scheduler/scheduled_runner.h"

namespace natgrad::worker {

// A trial's result, with what is needed to repeat its simulation by hand.
struct Evaluation {
  // A success, an early stop, a failure or, after a kill or a request to stop, an interruption.
  v1::Result result;
  Invocation invocation;
  // The text that was sent to the simulator's standard input.
  std::string request;
  // Where the trial's folder was kept. Empty if it was removed.
  std::filesystem::path folder;
  // Unset if the job has no `progress`.
  std::optional<CurveReading> curve;
  // Whether a scheduler's job ended before its simulation did.
  bool cut_off = false;
};

struct EvaluatorOptions {
  // A folder that is kept gets this path, with the trial's id at its end.
  std::string kept_prefix;
  // Called with a message when a simulation is retried or lacks a metric, or when its folder cannot
  // be kept.
  std::function<void(const std::string&)> on_trouble = [](const std::string&) {};
  // Only for a simulator with a scheduler. The folders in its `work_folder` are not kept here,
  // since they must stay where they are until the server has their results.
  JobPlacement placement;
};

// Evaluates one trial at a time, with the job's retries. `simulator` must outlive it.
class Evaluator {
 public:
  Evaluator(const Simulator& simulator, EvaluatorOptions options);

  // An error means that this machine cannot run the simulator.
  absl::StatusOr<Evaluation> Evaluate(const v1::Trial& trial, const Stop& stop,
                                      const Audience& audience = {});

 private:
  // Runs the simulator once.
  absl::StatusOr<Evaluation> Attempt(const v1::Trial& trial, const Stop& stop,
                                     const Audience& audience);

  const Simulator& simulator_;
  EvaluatorOptions options_;
  std::unique_ptr<Runner> runner_;
};

}  // namespace natgrad::worker
