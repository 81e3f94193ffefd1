// Tells whether a simulator still gives a session's stored results, by evaluating some again.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cpp/client.h"
#include "client/worker/evaluator.h"

namespace natgrad::worker {

// The most trials that one comparison chooses to evaluate again.
inline constexpr int kMaxRepeatedTrials = 3;

// Returns the newest 1,000 trials that pass the filter, without their points and gradients.
absl::StatusOr<std::vector<v1::Trial>> NewestTrials(const client::Session& session,
                                                    const std::string& filter);

// Evaluates trials again, and compares the new numbers with the stored ones. Each such evaluation
// is called a draw. Differences that rounding or noise can explain do not count.
class Comparison {
 public:
  // Setting `stop` ends the simulations, with CANCELLED.
  Comparison(Simulator simulator, EvaluatorOptions options, const Event& stop);

  // False if the completed trials are all imported, at points that the formats cannot write.
  absl::StatusOr<bool> HasTrialToRepeat(const client::Session& session,
                                        const v1::Session& state) const;

  // Returns a sentence that gives a stored number and its new value, or nothing if the trials give
  // the same results as before.
  absl::StatusOr<std::optional<std::string>> FindDifference(const client::Session& session,
                                                            const v1::Session& state,
                                                            bool in_parallel) const;

  // Whether the trial gives `result` again, for a result that is not stored yet. A failure or an
  // early stop never counts as the same.
  absl::StatusOr<bool> GivesAgain(v1::Trial trial, const v1::Result& result) const;

 private:
  using Trials = std::vector<v1::Trial>;
  struct Difference {
    std::string text;
    // Whether noise could have caused the difference.
    bool doubtful = false;
  };
  using Finding = absl::StatusOr<std::optional<Difference>>;

  // Evaluates the trial again. `draw` counts the repetitions from zero.
  absl::StatusOr<v1::Result> Repeat(v1::Trial trial, int draw) const;
  Finding CompareExact(const v1::Trial& trial, const Trials& peers) const;
  Finding CompareNoisy(const v1::Trial& trial, const Trials& stored_trials) const;

  Simulator simulator_;
  EvaluatorOptions options_;
  const Event& stop_;
};

}  // namespace natgrad::worker
