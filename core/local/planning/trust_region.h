// The neighbourhood of one basin's best result, in which local models are trusted.
#pragma once

#include <cstdint>

#include "core/local/planning/evidence.h"
#include "core/local/planning/merit.h"

namespace natgrad {

class TrustRegion {
 public:
  // For restoring into.
  TrustRegion() = default;

  TrustRegion(int number, const Finding& anchor);

  int number() const { return number_; }
  const Point& anchor() const { return anchor_; }
  const Outcome& outcome() const { return outcome_; }
  // In the units of ModelCoordinates.
  double radius() const { return radius_; }

  // How many descents have come since the last gain that mattered.
  int stalls() const { return stalls_; }

  // How many descents in a row have broken a constraint, though some result keeps them all.
  int infeasible_descents() const { return infeasible_descents_; }

  // Takes the result of one of its own steps, which lies `distance` from the anchor. A gain in
  // value of less than `tolerance` does not matter.
  void Update(const Finding& finding, double distance, const Merit& merit, double tolerance);

  // Moves to a better result that was found otherwise.
  void Jump(const Finding& finding, double distance);

  // For when there is no gain to expect, so that the region ends sooner.
  void AddStalls(int count) { stalls_ += count; }

  // For when an output's roughness hides its shape within the radius.
  void Widen();

  // Under noise the models' optimum is a better anchor than the luckiest result. The outcome stays.
  void Recenter(const Point& anchor) { anchor_ = anchor; }

  void Transfer(Archive& archive);

 private:
  void Resize(const Finding& finding, double distance, bool gained);
  bool Matters(const Outcome& outcome, const Merit& merit, double tolerance) const;

  int number_ = 0;
  Point anchor_;
  Outcome outcome_;
  double radius_ = 0;
  int failures_ = 0;  // In a row.
  int infeasible_descents_ = 0;

  int stalls_ = 0;
  // At the last gain that mattered: the anchor's outcome, and the best by RanksBefore.
  Outcome anchor_at_last_gain_;
  Outcome best_at_last_gain_;
};

}  // namespace natgrad
