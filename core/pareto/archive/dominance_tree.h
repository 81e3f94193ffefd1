// Finds the vectors that cover a given one, or that it covers, without looking at most of the
// others.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "core/problem.h"

namespace natgrad {

// A result's objectives, followed by zeros, which change no comparison.
using PaddedValues = std::array<double, kMaxObjectives>;

// A k-d tree whose nodes know the best and the worst value of each objective below them, as in the
// ND-tree (Jaszkiewicz and Lust, 2018). A subtree that has become lopsided is rebuilt, as in a
// scapegoat tree, so the depth is logarithmic in whatever order the vectors come.
class DominanceTree {
 public:
  // The vectors in a tree must all differ.
  explicit DominanceTree(std::vector<PaddedValues> vectors = {});
  DominanceTree(DominanceTree&&) noexcept;
  DominanceTree& operator=(DominanceTree&&) noexcept;
  ~DominanceTree();

  bool AnyCovers(const PaddedValues& vector) const;

  void Insert(const PaddedValues& vector);

  // Removes and returns the vectors that `vector` covers. Their order depends on the tree's shape.
  std::vector<PaddedValues> ExtractCoveredBy(const PaddedValues& vector);

 private:
  class Node;

  std::unique_ptr<Node> root_;
};

}  // namespace natgrad
