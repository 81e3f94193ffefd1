#include "core/boolean/local/flip_order.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace natgrad {
namespace {

// The most rounds that a spin skips. The value is not tuned: a greater one saves more flips, and
// finds a changed spin later.
constexpr int kMaxSkippedRounds = 7;

}  // namespace

FlipOrder::FlipOrder(int spins, Random& random) : order_(spins), records_(spins) {
  std::iota(order_.begin(), order_.end(), 0);
  random.Shuffle(order_);
}

std::optional<int> FlipOrder::Next(int64_t position) {
  if (position == position_ && tried_ == std::ssize(order_)) return std::nullopt;
  while (true) {
    if (next_ == std::ssize(order_)) {
      next_ = 0;
      ++round_;
    }
    const int spin = order_[next_++];
    if (records_[spin].position == position || records_[spin].round > round_) continue;
    Exclude(spin, position);
    return spin;
  }
}

void FlipOrder::Exclude(int spin, int64_t position) {
  if (std::exchange(position_, position) != position) tried_ = 0;
  if (std::exchange(records_[spin].position, position) != position) ++tried_;
}

void FlipOrder::Record(int spin, bool harmful) {
  SpinRecord& record = records_[spin];
  record.skipped_rounds = harmful ? std::min(2 * record.skipped_rounds + 1, kMaxSkippedRounds) : 0;
  record.round = round_ + 1 + record.skipped_rounds;
}

}  // namespace natgrad
