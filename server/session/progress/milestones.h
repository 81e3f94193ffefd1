// Records the points of a session's progress plots: improvements of the best value, and "moments",
// which outline the distribution. They thin out as the session grows. Each time the number of
// results doubles, at most 32 improvements and 16 moments are kept, so a million results leave
// under 800 rows.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "natgrad/v1/overview.pb.h"
#include "server/session/search/search.h"
#include "server/store/store.h"

namespace natgrad::server {

class Milestones {
 public:
  // Whether enough results have come to record another moment.
  static bool MomentIsDue(int64_t results_before, int64_t results_now);

  void NoteImprovement(v1::Improvement improvement);
  void NoteMoment(int64_t results, const Search& search);

  // For a session whose results fall from one count to the other. Erases all stored improvements,
  // and the moments that come after the lower count.
  void Erase(int64_t results_before, int64_t results_now);

  // Returns the rows to store since the last call, in order.
  std::vector<MilestoneRow> Take() { return std::exchange(rows_, {}); }

 private:
  void Add(int64_t place, const storage::Milestone& milestone);

  std::vector<MilestoneRow> rows_;
};

}  // namespace natgrad::server
