// The neighborhood in which local models are trusted. Its center, the anchor, is the best result of
// one basin.
#pragma once

#include <cstdint>

#include "core/local/planning/evidence.h"
#include "core/local/planning/merit.h"

namespace natgrad {

class TrustRegion {
 public:
  // Makes an empty region, into which saved state can be restored.
  TrustRegion() = default;

  TrustRegion(int number, const StepResult& anchor);

  int number() const { return number_; }
  const Point& anchor() const { return anchor_; }
  const Outcome& outcome() const { return outcome_; }
  // The half width of the region, in the units of ModelCoordinates.
  double radius() const { return radius_; }

  // A measure of stagnation: the descents since the last significant gain, plus what AddStalls
  // added.
  int stalls() const { return stalls_; }

  // How many descents in a row have been infeasible, although some result is feasible.
  int infeasible_descents() const { return infeasible_descents_; }

  // Takes the result of one of the region's own steps, which lies `distance` from the anchor. A
  // gain in value of less than `tolerance` is not significant.
  void Update(const StepResult& result, double distance, const Merit& merit, double tolerance);

  // Moves the anchor to a better result that came from elsewhere, such as a global step.
  void Jump(const StepResult& result, double distance);

  // Makes the region settle sooner, when there is no gain to expect.
  void AddStalls(int count) { stalls_ += count; }

  // Enlarges the radius, when an output's roughness hides its shape within the region.
  void Widen();

  // Shrinks the region so that it leaves out one of its steps, which lies at `distance`.
  void Exclude(const Step& step, double distance);

  // Under noise the models' optimum is a better anchor than the luckiest result. The outcome stays.
  void Recenter(const Point& anchor) { anchor_ = anchor; }

  void Transfer(Archive& archive);

 private:
  void Resize(const StepResult& result, double distance, bool gained);
  bool IsSignificantGain(const Outcome& outcome, const Merit& merit, double tolerance) const;

  int number_ = 0;
  Point anchor_;
  Outcome outcome_;
  double radius_ = 0;
  int failures_ = 0;  // Failed descents since the last gain or shrink.
  int infeasible_descents_ = 0;

  int stalls_ = 0;
  // As of the last significant gain: the anchor's outcome, and the best outcome by RanksBefore.
  Outcome anchor_at_last_gain_;
  Outcome best_at_last_gain_;
};

}  // namespace natgrad
