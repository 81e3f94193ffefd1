// Changes of one discrete variable at a time, taken in a random order, round and round.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/space/space.h"
#include "core/support/archive.h"
#include "core/support/random.h"

namespace natgrad {

// One variable's value.
struct Assignment {
  void Transfer(Archive& archive) { archive(variable, value); }

  int variable = 0;
  double value = 0;
};

class LevelChanges {
 public:
  // To every other value of a choice, or of a variable with at most `few_levels`; otherwise one
  // level up and down. Of more than a thousand changes, a random thousand are kept.
  void List(const Space& space, int few_levels, Random& random);
  bool listed() const { return !changes_.empty(); }

  // The next change of `point`, or nothing once all have been taken since BeginRound.
  std::optional<Assignment> Next(const Space& space, const Point& point);
  void BeginRound() { left_ = changes_.size(); }

  void Transfer(Archive& archive) { archive(changes_, taken_, left_); }

 private:
  struct Change {
    void Transfer(Archive& archive) { archive(variable, levels, wraps); }

    int variable = 0;
    int levels = 0;
    bool wraps = false;  // From the last level to the first.
  };

  std::vector<Change> changes_;
  uint64_t taken_ = 0;
  int left_ = 0;
};

}  // namespace natgrad
