// Decides in which basin the local steps search. One trust region is searched at a time, until it
// has converged ("settled") or cannot catch up with the best region. The next region begins at a
// good result that lies far from every better one.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/local/planning/evidence.h"
#include "core/local/planning/merit.h"
#include "core/local/planning/trust_region.h"
#include "core/model/model_coordinates.h"

namespace natgrad {

class Basins {
 public:
  // The weight of violations in the Merit. It rises whenever a feasible descent loses to an
  // infeasible anchor.
  double penalty() const { return penalty_; }

  // Updates the current region with the results that have come since the last call. The evidence
  // must hold a usable result. The functions below need this call first. Those that take
  // `coordinates` change its anchor.
  void TakeNewResults(const Evidence& evidence, const Merit& merit, ModelCoordinates& coordinates);

  // Ends the current region, and begins the next.
  void BeginNextRegion(std::span<const StepResult* const> best_first, const Merit& merit,
                       ModelCoordinates& coordinates);

  // Goes back to the best region, to spend the last evaluations there.
  void ReturnToBest(const Merit& merit);

  TrustRegion& current() { return *current_; }
  const TrustRegion& current() const { return *current_; }

  // The region with the best anchor, which may be the current one.
  const TrustRegion& Best(const Merit& merit) const;

  // The least gain in value that counts as progress in the current region.
  double Tolerance(const Merit& merit) const;

  bool CurrentHasSettled(int dimension) const;

  int settled_count() const { return settled_count_; }
  // How many regions in a row have ended without beating an earlier one.
  int fruitless_count() const { return fruitless_count_; }

  void Transfer(Archive& archive);

 private:
  void Take(const StepResult& result, bool guesses_are_modelled, const Merit& merit,
            ModelCoordinates& coordinates);
  bool IsNearSettled(const Point& point, ModelCoordinates& coordinates) const;

  std::optional<TrustRegion> current_;
  std::vector<TrustRegion> settled_;
  std::vector<Point> starts_;  // The first anchor of each region after the first.
  int settled_count_ = 0;
  int fruitless_count_ = 0;
  int64_t last_taken_ = 0;    // The serial of the last result that was taken.
  double typical_value_ = 0;  // The median of the first results.
  double penalty_ = 10;       // The first value is a heuristic (planner.h).
};

}  // namespace natgrad
