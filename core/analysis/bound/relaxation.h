#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/analysis/bound/cycle_search.h"
#include "core/analysis/bound/inequality.h"
#include "core/boolean/polynomial.h"

namespace natgrad {

// An outer approximation of the marginal polytope, over which E[f] is linear. A column in [-1, 1]
// stands for the mean of a monomial, and three kinds of inequality tie the columns together:
//   cycles   around a cycle of pairs and single spins, the product is 1;
//   cliques  each state of the spins of a larger term has a probability of at least 0;
//   parity   a term with too few of its factors present for that is the product of its spins.
class Relaxation {
 public:
  // The polynomial must be simplified. Its constant is ignored.
  explicit Relaxation(const Polynomial& polynomial);

  const std::vector<double>& costs() const { return costs_; }

  // Returns inequalities that the point violates, the deepest cut first. Subtracts its cost from
  // `work`.
  std::vector<Inequality> Separate(std::span<const double> point, int64_t& work);

 private:
  // Returns the monomial's column, which is added if it is missing.
  int ColumnOf(const Monomial& monomial);
  // Returns the columns of all the monomial's factors. The list is empty if they would be too many,
  // or not worth adding.
  std::vector<int> CliqueOf(const Monomial& monomial);

  absl::flat_hash_map<Monomial, int> columns_;
  std::vector<double> costs_;
  size_t term_count_ = 0;  // The terms have the first columns.
  CycleSearch cycles_;
  std::vector<std::vector<int>> cliques_;  // A column for each subset, by its mask.
  std::vector<std::vector<int>> parities_;
};

}  // namespace natgrad
