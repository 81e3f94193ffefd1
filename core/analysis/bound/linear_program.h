#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/analysis/bound/inequality.h"

class ClpSimplex;

namespace natgrad {

// Minimizes costs . z over the cube [-1, 1]^n and a changing set of inequalities, with Clp.
class LinearProgram {
 public:
  explicit LinearProgram(std::vector<double> costs);
  ~LinearProgram();

  void Add(std::span<const Inequality> inequalities);

  // Continues the dual simplex method, and subtracts its cost from `work`. Returns whether it found
  // an optimum.
  bool Solve(int64_t& work);

  // Forgets the inequalities that have been slack at several optima in a row.
  void DropIdle();

  std::span<const double> point() const;

  // A lower bound from the current multipliers, by weak duality. It assumes nothing about their
  // quality, so it holds whatever the solver's tolerances, and also if the solver was cut off.
  double CertifiedBound() const;

 private:
  struct Row {
    Inequality inequality;
    int idle_rounds = 0;
  };

  std::vector<double> costs_;
  double cost_unit_;  // Divides the costs, since the solver's tolerances suit costs near 1.
  std::vector<Row> rows_;
  std::unique_ptr<ClpSimplex> solver_;
};

}  // namespace natgrad
