// Evaluates and prints one trial outside a search, for `rerun` and `run --dry-run`.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "client/worker/evaluator.h"
#include "client/worker/job/job.h"

namespace natgrad::cli {

// Runs the simulator once, and keeps its folder at `kept_prefix` followed by the trial's id. A
// signal is an error, and so is a simulation that the job's retry rule would have repeated.
absl::StatusOr<worker::Evaluation> EvaluateAlone(const worker::Job& job, const v1::Trial& trial,
                                                 const std::string& kept_prefix);

// Prints the command, the folder, the point, and the new numbers with their derived values. If the
// trial has ended before, its stored numbers stand beside the new ones.
void PrintEvaluation(const worker::Simulator& simulator, const v1::Trial& trial,
                     worker::Evaluation evaluation, bool json);

// Turns a failed or interrupted evaluation into an error that exits with kNothingFeasible.
absl::Status RequireSuccess(const worker::Evaluation& evaluation);

}  // namespace natgrad::cli
