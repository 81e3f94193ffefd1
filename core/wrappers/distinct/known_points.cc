#include "core/wrappers/distinct/known_points.h"

#include <algorithm>
#include <utility>

namespace natgrad {

bool KnownPoints::HasOutcome(uint64_t hash) const {
  if (const auto entry = recent_.find(hash); entry != recent_.end()) {
    return entry->second.outcome.has_value();
  }
  const auto entry = older_.find(hash);
  return entry != older_.end() && entry->second.outcome.has_value();
}

std::optional<Outcome> KnownPoints::Recall(uint64_t hash) {
  return HasOutcome(hash) ? Use(hash).outcome : std::nullopt;
}

bool KnownPoints::Add(uint64_t hash, const Outcome& outcome) {
  std::optional<Outcome>& known = Use(hash).outcome;
  if (known && !RanksBefore(outcome, *known)) return false;
  if (!known) ++outcome_count_;
  known = outcome.ValueAndConstraints();
  constraint_count_ = std::max(constraint_count_, outcome.constraints.size());
  return true;
}

void KnownPoints::NoteWithdrawal(uint64_t hash) {
  if (++Use(hash).withdrawals >= kMaxWithdrawals) Add(hash, Outcome::Failure());
}

KnownPoints::Entry& KnownPoints::Use(uint64_t hash) {
  if (const auto entry = recent_.find(hash); entry != recent_.end()) return entry->second;
  auto older = older_.extract(hash);
  const bool full = recent_.size() >= kRememberedPoints ||
                    recent_.size() * constraint_count_ >= kRememberedConstraints;
  if (full && memory_ == Memory::kLimited) older_ = std::exchange(recent_, {});
  return recent_[hash] = older ? std::move(older.mapped()) : Entry();
}

}  // namespace natgrad
