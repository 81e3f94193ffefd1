// Judges one result against a session's goal: refuses it, or says whether its trial is completed or
// failed. Which trial is the best is decided elsewhere, in server/session/search/best_keeper.h.
#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "natgrad/v1/trial.pb.h"
#include "server/spec/goal.h"
#include "server/spec/results/derived_metrics.h"
#include "server/spec/space_codec.h"

namespace natgrad::server {

// What an accepted result means for its trial.
struct Verdict {
  // Holds only the fields that a result decides: the state, value, constraints, metrics, gradient,
  // residuals, feasibility, reason and kind of failure, and whether it was stopped early.
  v1::Trial trial;
  // Explains to the client why a result that it told as a success counts as a failure.
  std::string note;
};

// The lengths of Result.constraints and Result.residuals. The first trial with a value that has
// such a list fixes its length for the whole session.
struct ToldLengths {
  // Unset until a trial has a value.
  std::optional<int> constraints;
  // Zero until a trial is completed with residuals.
  int residuals = 0;
};

// Whether Result.value stands for the metric "value" that a derived objective reads, and not for
// the objective itself.
bool ValueFeedsObjective(const Goal& goal, const Space& space, const v1::Result& result);

// Judges a success or a failure at `point`, and adds the derived values to its metrics. A success
// must agree with the `lengths` that are fixed, and fixes the others. A result that was stopped
// early needs no number, and keeps only its metrics. Errors name fields within the result.
absl::StatusOr<Verdict> JudgeResult(const Goal& goal, const SpaceCodec& codec, const Point& point,
                                    const v1::Result& result, ToldLengths& lengths);

// Returns a measured metric that the goal needs at `point`, directly or through a derived value,
// and that `metrics` lacks.
std::optional<std::string> FindMissingMetric(const Goal& goal, const Space& space,
                                             const Point& point, const MetricValues& metrics);

// Checks Result.stopped_early and Result.measurements, as JudgeResult does.
absl::Status CheckCurveOfResult(const v1::Result& result);

// Refuses a result's residuals unless the sum of their squares can be the goal's objective.
absl::Status CheckResiduals(const Goal& goal, const v1::Result& result);

// Describes a completed or failed trial's result for a message, as in "the value 1.5".
std::string DescribeResult(const v1::Trial& trial);

}  // namespace natgrad::server
