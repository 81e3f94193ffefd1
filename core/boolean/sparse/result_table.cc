#include "core/boolean/sparse/result_table.h"

namespace natgrad {
namespace {

// These limits bound the time and the memory of a refit.
constexpr int kMaxTableRows = 32'768;
constexpr int64_t kMaxTableSpins = 50'000'000;

}  // namespace

bool ResultTable::full() const {
  return size() >= kMaxTableRows || int64_t{size()} * spins_ >= kMaxTableSpins;
}

void ResultTable::Add(const Solution& result, bool unguided) {
  const size_t first = bits_.size();
  bits_.resize(first + words_);
  for (int spin = 0; spin < spins_; ++spin) {
    bits_[first + spin / 64] |= static_cast<uint64_t>(result.spins[spin] > 0) << spin % 64;
  }
  outcomes_.push_back(result.outcome);
  unguided_.push_back(uint8_t{unguided});
}

SpinVector ResultTable::point(int row) const {
  SpinVector spins(spins_);
  const uint64_t* words = &bits_[size_t{1} * row * words_];
  for (int spin = 0; spin < spins_; ++spin) {
    spins[spin] = 2 * static_cast<int>(words[spin / 64] >> spin % 64 & 1U) - 1;
  }
  return spins;
}

ResultTable ResultTable::FirstRows(int count) const {
  ResultTable table(spins_);
  table.bits_.assign(bits_.begin(), bits_.begin() + int64_t{count} * words_);
  table.outcomes_.assign(outcomes_.begin(), outcomes_.begin() + count);
  table.unguided_.assign(unguided_.begin(), unguided_.begin() + count);
  return table;
}

}  // namespace natgrad
