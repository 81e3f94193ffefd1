// Chooses the points that WithFrontRepeats evaluates again.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/optimizer.h"
#include "core/pareto/archive/pooled_front.h"
#include "core/problem.h"

namespace natgrad {

// Repeats go to the members of the front of the means: first to those within the thresholds, among
// them to those with the fewest results, and among those to the ones that add the most hypervolume.
// Before any of these comes a point whose repeat has left exactly half of its results feasible, so
// that one failure by chance does not lose a member.
class RepeatChooser {
 public:
  // A point is not repeated beyond this many results, at which its mean has a third of the noise.
  // The value is a heuristic.
  static constexpr int kEnoughResults = 9;

  explicit RepeatChooser(const Problem& problem);

  // Takes every result, after EndFlight.
  void Record(const Point& point, const Outcome& outcome, bool is_repeat);

  // How many times Take could be called now, or `at_most` if that is less.
  int CountWanted(int at_most) const;

  // Returns the next point to repeat, which is then in flight. Requires CountWanted(1) > 0.
  Point Take(Ticket ticket);

  // Returns whether the ticket was that of a repeat in flight.
  bool EndFlight(Ticket ticket);
  bool has_flights() const { return !flights_.empty(); }

  void Transfer(Archive& archive);

 private:
  struct KeptPoint {
    void Transfer(Archive& archive);

    Point point;
    int64_t latest_result = 0;  // The count of all results when this point had its last.
  };

  // Including the repeats in flight.
  int ResultsAt(uint64_t hash) const;
  int RepeatsWantedAt(uint64_t hash) const;
  uint64_t NextHash();
  void PlanRound();
  void ForgetHalfOfPoints();

  const size_t max_points_;

  // Here and below, a point is known by its StableHash.
  PooledFront front_;
  absl::flat_hash_map<uint64_t, KeptPoint> points_;  // Only these can be repeated.
  // Each is taken from its end.
  std::vector<uint64_t> undecided_;
  std::vector<uint64_t> round_;
  absl::flat_hash_map<Ticket, uint64_t> flights_;
  absl::flat_hash_map<uint64_t, int> flight_counts_;  // Derived from `flights_`, and not saved.
};

}  // namespace natgrad
