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

// Up to 1,000 of the trials that pass the filter.
absl::StatusOr<std::vector<v1::Trial>> NewestTrials(const client::Session& session,
                                                    const std::string& filter);

class Comparison {
 public:
  // Setting `stop` ends the simulations, with CANCELLED.
  Comparison(Simulator simulator, EvaluatorOptions options, const Event& stop);

  // A sentence with a stored number and the new one. Unset: the trials give what they gave before.
  absl::StatusOr<std::optional<std::string>> FindDifference(const client::Session& session,
                                                            const v1::Session& state,
                                                            bool in_parallel) const;

  // The same for a result that is not stored. A failure never counts as the same.
  absl::StatusOr<bool> GivesAgain(v1::Trial trial, const v1::Result& result) const;

 private:
  using Trials = std::vector<v1::Trial>;
  struct Difference {
    std::string text;
    // Whether chance could have made it.
    bool doubtful = false;
  };
  using Finding = absl::StatusOr<std::optional<Difference>>;

  absl::StatusOr<v1::Result> Repeat(v1::Trial trial, int draw) const;
  Finding CompareExact(const v1::Trial& trial, const Trials& peers) const;
  Finding CompareNoisy(const v1::Trial& trial, const Trials& stored_trials) const;

  Simulator simulator_;
  EvaluatorOptions options_;
  const Event& stop_;
};

}  // namespace natgrad::worker
