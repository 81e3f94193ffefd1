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
  // Whether the table has reached its limit on results, or on spins in all.
  bool full() const;

  // A result is "unguided" if its point was chosen without regard to the objective's values. Only
  // such results give a fair test of a model.
  void Add(const Solution& result, bool unguided);

  SpinVector point(int row) const;
  const Outcome& outcome(int row) const { return outcomes_[row]; }
  bool unguided(int row) const { return unguided_[row] != 0; }

  ResultTable FirstRows(int count) const;

  void Transfer(Archive& archive) { archive(bits_, outcomes_, unguided_); }

 private:
  int spins_;
  int words_;
  std::vector<uint64_t> bits_;
  std::vector<Outcome> outcomes_;
  std::vector<uint8_t> unguided_;
};

}  // namespace natgrad
