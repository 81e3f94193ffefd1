#pragma once

#include <span>
#include <vector>

#include "core/boolean/polynomial.h"
#include "core/outcome.h"
#include "core/support/archive.h"

namespace natgrad {

// The latest results, from which "sngd" estimates a gradient. The oldest come first.
struct RecentResults {
  int size() const { return static_cast<int>(spins.size()); }

  bool Contains(const SpinVector& point) const;
  void Add(SpinVector point, Outcome outcome);

  // Adds a batch, and forgets the earlier results that do not fit into `memory` beside it.
  void Append(RecentResults batch, int memory);

  std::span<const SpinVector> batch_spins() const { return std::span(spins).last(batch_size); }
  std::span<const Outcome> batch_outcomes() const { return std::span(outcomes).last(batch_size); }

  // The best `count` results, as one batch. Among equal results, the later ones are taken.
  RecentResults Best(int count) const;

  void Transfer(Archive& archive);

  std::vector<SpinVector> spins;
  std::vector<Outcome> outcomes;
  int batch_size = 0;  // The size of the latest batch.
};

}  // namespace natgrad
