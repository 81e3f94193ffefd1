#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "client/worker/runner.h"

namespace natgrad::worker {

struct Evaluation {
  // A success, a failure or, after a kill or a request to stop, an interruption.
  v1::Result result;
  Invocation invocation;
  // What went to standard input.
  std::string request;
  // Empty: it was not kept.
  std::filesystem::path folder;
};

struct EvaluatorOptions {
  // A folder that is kept gets this path, with the trial's id at its end.
  std::string kept_prefix;
  // A simulation is tried again, lacks a metric, or its folder cannot be kept.
  std::function<void(const std::string&)> on_trouble = [](const std::string&) {};
};

// Evaluates one trial at a time, with the job's retries. `simulator` must outlive it.
class Evaluator {
 public:
  Evaluator(const Simulator& simulator, EvaluatorOptions options);

  // An error means that this machine cannot run the simulator.
  absl::StatusOr<Evaluation> Evaluate(const v1::Trial& trial, const Stop& stop);

 private:
  absl::StatusOr<Evaluation> Attempt(const v1::Trial& trial, const Stop& stop);

  const Simulator& simulator_;
  EvaluatorOptions options_;
  std::unique_ptr<Runner> runner_;
};

}  // namespace natgrad::worker
