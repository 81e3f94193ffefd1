// The best few distinct points of a search on spins. They give a search that has no distribution
// some marginals to report.
#pragma once

#include <vector>

#include "core/boolean/spin_search.h"
#include "core/distribution.h"
#include "core/support/archive.h"

namespace natgrad {

class BestResults {
 public:
  void Add(const Solution& result);

  // For each spin, the share of the kept points with each value. Empty while every result is a
  // failure.
  std::vector<Marginal> Marginals() const;

  void Transfer(Archive& archive) { archive(ranked_); }

 private:
  std::vector<Solution> ranked_;
};

}  // namespace natgrad
