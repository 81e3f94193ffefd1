#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/analysis/bound/inequality.h"

namespace natgrad {

// Finds violated cycle inequalities in a graph whose edges are products of two spins. The method is
// that of Barahona and Mahjoub, "On the Cut Polytope" (1986): shortest paths in two copies of the
// graph, where an edge that is taken as -1 leads to the other copy.
class CycleSearch {
 public:
  void AddEdge(int first, int second, int column);

  // Appends violated cycle inequalities, at least one if there is any, unless `work` runs out.
  void Separate(std::span<const double> point, int64_t& work, std::vector<Inequality>& found);

 private:
  struct Arc {
    int to;
    int column;
  };

  // The state of Dijkstra's algorithm at one copy of a node. A node's two copies are 2 * node and 2
  // * node + 1.
  struct Label {
    double distance = 1;
    int previous = -1;
    int column = -1;
    bool settled = false;
  };

  std::optional<Inequality> SearchFrom(int source, std::span<const double> point, int64_t& work);
  Inequality CycleThrough(int copy) const;

  std::vector<std::vector<Arc>> arcs_;
  std::vector<Label> labels_;
  std::vector<bool> cleared_;  // Nodes that lie on no violated cycle.
};

}  // namespace natgrad
