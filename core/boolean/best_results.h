// The best few distinct points of a search on spins, which stand in for a distribution.
#pragma once

#include <vector>

#include "core/boolean/spin_search.h"
#include "core/distribution.h"
#include "core/support/archive.h"

namespace natgrad {

class BestResults {
 public:
  void Add(const Solution& result);

  // The share of each value, by spin. Empty while every result is a failure.
  std::vector<Marginal> Marginals() const;

  void Transfer(Archive& archive) { archive(ranked_); }

 private:
  std::vector<Solution> ranked_;
};

}  // namespace natgrad
