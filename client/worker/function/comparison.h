// Tells whether a simulator still gives a session's stored results, by evaluating some again.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cpp/client.h"
#include "client/worker/evaluator.h"

namespace natgrad::worker {

inline constexpr int kMaxRepeatedTrials = 3;

// Up to that many completed trials, chosen so that few changes leave them all as they are.
absl::StatusOr<std::vector<v1::Trial>> ChooseTrialsToRepeat(const client::Session& session,
                                                            const v1::Session& state);

class Comparison {
 public:
  // Setting `stop` ends the simulations, with CANCELLED.
  Comparison(Simulator simulator, EvaluatorOptions options, const Event& stop);

  // A sentence with a stored number and the new one. Unset: the trials give what they gave before.
  absl::StatusOr<std::optional<std::string>> FindDifference(const std::vector<v1::Trial>& trials,
                                                            bool in_parallel) const;

  // The same for a result that is not stored. A failure never counts as the same.
  absl::StatusOr<bool> GivesAgain(v1::Trial trial, const v1::Result& result) const;

 private:
  absl::StatusOr<v1::Result> Repeat(const v1::Trial& trial) const;
  absl::StatusOr<std::optional<std::string>> CompareExact(
      const v1::Trial& trial, const std::vector<v1::Trial>& peers) const;
  absl::StatusOr<std::optional<std::string>> CompareNoisy(v1::Trial trial) const;

  Simulator simulator_;
  EvaluatorOptions options_;
  const Event& stop_;
};

}  // namespace natgrad::worker
