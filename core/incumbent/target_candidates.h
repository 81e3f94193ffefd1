// Decides which points of a noisy problem to repeat because they may meet the target.
//
// A candidate passes through two stages. "Screening" gives it a few repeats, which rule out most
// lucky draws. "Pursuit" then repeats it until the Incumbent confirms the target or drops the
// point. When the optimum lies just short of the target, lucky draws never stop coming, and their
// repeats could use up the budget. So each stage has an allowance of repeats, which works as a
// token bucket: the search's own trials refill it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "core/incumbent/incumbent.h"
#include "core/optimizer.h"
#include "core/support/archive.h"

namespace natgrad {

class TargetCandidates {
 public:
  TargetCandidates();

  // Adds, moves or drops `point` as a candidate. Call it after `incumbent` has observed a result at
  // that point, or has been given a new target.
  void Consider(const Point& point, const Incumbent& incumbent);

  // Refills the allowances for one trial that the search itself proposed.
  void NoteSearchTrial();

  // The number of repeats that Take would give now. Once the search has ended, allowances are
  // ignored.
  int CountDue(const Incumbent& incumbent, bool search_has_ended) const;
  // Returns the next point to repeat, if one is due, and records it as in flight under `ticket`.
  std::optional<Point> Take(Ticket ticket, const Incumbent& incumbent, bool search_has_ended);

  // Forgets `ticket`, and returns whether it named one of these repeats.
  bool EndFlight(Ticket ticket) { return flights_.erase(ticket) > 0; }
  bool has_flights() const { return !flights_.empty(); }

  void Transfer(Archive& archive) { archive(screening_, pursuit_, flights_); }

 private:
  struct Candidate {
    void Transfer(Archive& archive) { archive(point, hash, priority); }

    Point point;
    uint64_t hash = 0;
    double priority = 0;
  };

  struct Stage {
    void Transfer(Archive& archive) { archive(candidates, allowance); }

    std::vector<Candidate> candidates;  // The highest priority first.
    double allowance = 0;
  };

  int RepeatsWanted(const Candidate& candidate, const Incumbent& incumbent) const;

  Stage screening_;
  Stage pursuit_;
  std::map<Ticket, uint64_t> flights_;  // The point's hash for each repeat in flight.
};

}  // namespace natgrad
