// The points of a noisy problem that may meet the target, and which of them to repeat next.
//
// A point is first screened with a few repeats, which rule out most lucky draws. One that passes is
// pursued until the Incumbent confirms or drops it. When the optimum lies just short of the target,
// lucky draws never stop coming. So each of the two stages has an allowance of repeats, which the
// trials of the search refill.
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

  // After the incumbent has observed a result at the point, or has got a new target.
  void Consider(const Point& point, const Incumbent& incumbent);

  void NoteSearchTrial();

  // How many repeats Take would give now. Once the search has ended, no allowance is needed.
  int CountDue(const Incumbent& incumbent, bool search_has_ended) const;
  std::optional<Point> Take(Ticket ticket, const Incumbent& incumbent, bool search_has_ended);

  // Whether the ticket was that of one of these repeats.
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
  std::map<Ticket, uint64_t> flights_;  // The hash of each one's point.
};

}  // namespace natgrad
