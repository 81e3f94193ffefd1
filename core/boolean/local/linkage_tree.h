// The linkage tree of Thierens's linkage tree genetic algorithm (2010), as P3 uses it (pyramid.h).
// It finds the groups of spins that vary together in a population: the nodes of an average-linkage
// clustering under the distance 2 - (H(a) + H(b)) / H(a, b), where H is entropy.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "core/boolean/polynomial.h"
#include "core/support/archive.h"
#include "core/support/random.h"

namespace natgrad {

// The tree leaves out single spins, the group of all spins, and the parts of a group whose spins
// always vary together.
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
  std::vector<int> next_;  // A linked list of all spins, in which each group is a run.
  std::vector<std::pair<int, int>> groups_;  // Each group's size and first spin.
};

}  // namespace natgrad
