// What a model-based search knows: its results, and its points in flight.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "core/local/planning/penalty_value.h"
#include "core/optimizer.h"
#include "core/support/archive.h"

namespace natgrad {

// A point, and why it was proposed.
struct Step {
  enum class Purpose : uint8_t {
    kExternal,  // Not proposed by the planner, such as a guess or an import.
    kDesign,    // Spread out, to have results to fit a model to.
    kDescent,   // The local models' optimum.
    kProbe,     // To improve the local models.
    kGlobal,    // To find a better basin.
  };

  bool local() const { return purpose == Purpose::kDescent || purpose == Purpose::kProbe; }
  void Transfer(Archive& archive) { archive(point, purpose, region, radius, expected_gain); }

  Point point;
  Purpose purpose = Purpose::kExternal;
  // For a local step: the number of its trust region, and that region's radius at the time.
  int region = 0;
  double radius = 0;
  // For a step that is to fill in a front: the gain in hypervolume that the models expect.
  double expected_gain = 0;
};

// A step that has been evaluated.
struct StepResult {
  const Point& point() const { return step.point; }
  void Transfer(Archive& archive) { archive(step, outcome, serial); }

  Step step;
  Outcome outcome;     // If there are many residuals, their sketch (residual_sketch.h).
  int64_t serial = 0;  // Results are numbered from 1 as they arrive.
};

class Evidence {
 public:
  // When there are more results, the worse half is forgotten.
  static constexpr int kCapacity = 1'200;

  explicit Evidence(bool noisy) : noisy_(noisy) {}

  void AddInFlight(Ticket ticket, Step step);
  // Returns whether the ticket was in flight.
  bool Withdraw(Ticket ticket) { return in_flight_.erase(ticket) > 0; }
  // Records a result. The ticket need not be in flight. One that was stopped early is kept as a
  // failure with a guess, so it is never an anchor, until a full result at its point replaces it.
  void Add(Ticket ticket, const Point& point, const Outcome& outcome);

  // The results that are remembered, oldest first.
  const std::vector<StepResult>& results() const { return results_; }
  const std::map<Ticket, Step>& in_flight() const { return in_flight_; }

  // The number of results so far, including forgotten ones.
  int64_t result_count() const { return result_count_; }

  // How many of those were stopped early.
  int64_t stopped_count() const { return stopped_count_; }

  // The number of residuals in the latest result that had any, before sketching.
  int residual_count() const { return residual_count_; }

  // Whether any two full results differ.
  bool varied() const;

  // Frees the memory of the results, once no more steps will be planned.
  void ForgetResults() { results_ = {}; }

  // Whether a result has no numbers worth modelling. That is so if it has failed, if all successful
  // results are exactly alike, or if it is one of several identical results with the highest value,
  // as when a simulator returns a fixed penalty. With several objectives, one penalty is enough.
  bool IsUnusable(const Outcome& outcome) const;

  // The results for which IsUnusable is false.
  std::vector<const StepResult*> Usable() const;

  // The results that were stopped early. Their values are guesses, or NaN.
  std::vector<const StepResult*> Stopped() const;

  bool HasResultAt(const Point& point) const;
  bool HasFullResultAt(const Point& point) const;

  // Whether a result or a point in flight has this point.
  bool Has(const Point& point) const;

  void Transfer(Archive& archive);

 private:
  void ForgetWorseHalf();
  bool HasPenalty(const Outcome& outcome) const;

  bool noisy_;
  std::vector<StepResult> results_;
  std::map<Ticket, Step> in_flight_;
  int64_t result_count_ = 0;
  int64_t stopped_count_ = 0;
  int64_t success_count_ = 0;
  int residual_count_ = 0;
  Outcome best_ = Outcome::Failure();

  // The outcome with the highest value, and how many results are just like it.
  std::optional<Outcome> highest_;
  int64_t highest_count_ = 0;
  std::vector<PenaltyValue> penalties_;  // For each objective, if there are several.
};

}  // namespace natgrad
