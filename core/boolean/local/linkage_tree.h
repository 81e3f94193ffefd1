// Groups of spins that vary together in a population: the nodes of an average-linkage clustering
// under the distance 2 - (H(a) + H(b)) / H(a, b), where H is entropy.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "core/boolean/polynomial.h"
#include "core/support/archive.h"
#include "core/support/random.h"

namespace natgrad {

// It leaves out single spins, the whole, and the parts of a group that never varies apart.
class LinkageTree {
 public:
  LinkageTree() = default;
  // Takes time and memory in the square of the number of spins.
  LinkageTree(std::span<const SpinVector> population, Random& random);

  int size() const { return groups_.size(); }
  // Smaller groups come first.
  std::vector<int> Group(int index) const;

  void Transfer(Archive& archive) { archive(next_, groups_); }

 private:
  std::vector<int> next_;                    // One chain, of which each group is a stretch.
  std::vector<std::pair<int, int>> groups_;  // Size and first spin.
};

}  // namespace natgrad
