// Notes on a session's course, which thin out as it grows: each replaces the last of its kind
// within a fixed share of a doubling of the results. A million results leave under 800.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "natgrad/v1/overview.pb.h"
#include "server/session/search.h"
#include "server/store/store.h"

namespace natgrad::server {

class Milestones {
 public:
  // Whether results have come that are worth a look at the distribution.
  static bool MomentIsDue(int64_t results_before, int64_t results_now);

  void NoteImprovement(v1::Improvement improvement);
  void NoteMoment(int64_t results, const Search& search);

  // The rows to store since the last call, in order.
  std::vector<MilestoneRow> Take() { return std::exchange(rows_, {}); }

 private:
  void Add(int64_t place, const storage::Milestone& milestone);

  std::vector<MilestoneRow> rows_;
};

}  // namespace natgrad::server
