// The steps that `rerun` and `run --dry-run` share.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "client/worker/evaluator.h"
#include "client/worker/job/job.h"

namespace natgrad::cli {

// Keeps the trial's folder, at `kept_prefix` and its id. A signal is an error, and so is a
// simulation that meets the retry rule.
absl::StatusOr<worker::Evaluation> EvaluateAlone(const worker::Job& job, const v1::Trial& trial,
                                                 const std::string& kept_prefix);

// The command, the folder, the point and the numbers, beside the stored ones if the trial has
// ended.
void PrintEvaluation(const v1::Spec& spec, const v1::Trial& trial,
                     const worker::Evaluation& evaluation, bool json);

absl::Status RequireSuccess(const worker::Evaluation& evaluation);

}  // namespace natgrad::cli
