// The neighbourhood that sweeps and excursions search (excursions.h): all changes of a single
// discrete variable.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/space/space.h"
#include "core/support/archive.h"
#include "core/support/random.h"

namespace natgrad {

// A value for one variable, which is named by its position in a point.
struct Assignment {
  void Transfer(Archive& archive) { archive(variable, value); }

  int variable = 0;
  double value = 0;
};

// A shuffled, cyclic list of such changes. Each is relative, so the list stays valid when the point
// moves. A "round" is one pass through the list, from wherever the last one stopped.
class LevelChanges {
 public:
  // Builds the list. A choice, or an ordered variable with at most `few_levels`, can change to each
  // of its other values. Any other ordered variable can move one level up or down. A very long list
  // is cut to a random subset.
  void List(const Space& space, int few_levels, Random& random);
  bool listed() const { return !changes_.empty(); }

  // Returns the next change applied to `point`, or nothing once the round is complete. Inactive
  // variables are passed over.
  std::optional<Assignment> Next(const Space& space, const Point& point);
  void BeginRound() { left_ = changes_.size(); }

  void Transfer(Archive& archive) { archive(changes_, taken_, left_); }

 private:
  struct Change {
    void Transfer(Archive& archive) { archive(variable, levels, wraps); }

    int variable = 0;
    int levels = 0;      // How many levels to move up; negative for down.
    bool wraps = false;  // Whether the first level follows the last.
  };

  std::vector<Change> changes_;
  uint64_t taken_ = 0;  // The changes taken in all rounds.
  int left_ = 0;        // The changes that remain in this round.
};

}  // namespace natgrad
