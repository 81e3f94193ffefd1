#include "core/boolean/local/flip_order.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace natgrad {
namespace {

constexpr int kLongestRest = 7;

}  // namespace

FlipOrder::FlipOrder(int spins, Random& random) : order_(spins), turns_(spins) {
  std::iota(order_.begin(), order_.end(), 0);
  random.Shuffle(order_);
}

std::optional<int> FlipOrder::Next(int64_t position) {
  if (position == position_ && given_ == std::ssize(order_)) return std::nullopt;
  while (true) {
    if (next_ == std::ssize(order_)) {
      next_ = 0;
      ++round_;
    }
    const int spin = order_[next_++];
    if (turns_[spin].position == position || turns_[spin].round > round_) continue;
    Exclude(spin, position);
    return spin;
  }
}

void FlipOrder::Exclude(int spin, int64_t position) {
  if (std::exchange(position_, position) != position) given_ = 0;
  if (std::exchange(turns_[spin].position, position) != position) ++given_;
}

void FlipOrder::Record(int spin, bool harmful) {
  Turn& turn = turns_[spin];
  turn.rest = harmful ? std::min(2 * turn.rest + 1, kLongestRest) : 0;
  turn.round = round_ + 1 + turn.rest;
}

}  // namespace natgrad
