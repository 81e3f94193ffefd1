// The results to which models are fitted, at one bit for each spin.
#pragma once

#include <cstdint>
#include <vector>

#include "core/boolean/spin_search.h"

namespace natgrad {

class ResultTable {
 public:
  explicit ResultTable(int spins) : spins_(spins), words_((spins + 63) / 64) {}

  int spins() const { return spins_; }
  int size() const { return outcomes_.size(); }
  // At 32,768 results, or at 50 million spins in all.
  bool full() const;

  // A blind result is one whose point owes nothing to the objective's values.
  void Add(const Solution& result, bool blind);

  SpinVector point(int row) const;
  const Outcome& outcome(int row) const { return outcomes_[row]; }
  bool blind(int row) const { return blind_[row] != 0; }

  ResultTable FirstRows(int count) const;

  void Transfer(Archive& archive) { archive(bits_, outcomes_, blind_); }

 private:
  int spins_;
  int words_;
  std::vector<uint64_t> bits_;
  std::vector<Outcome> outcomes_;
  std::vector<uint8_t> blind_;
};

}  // namespace natgrad
