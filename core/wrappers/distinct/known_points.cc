#include "core/wrappers/distinct/known_points.h"

#include <algorithm>
#include <utility>

#include "core/pareto/dominance.h"

namespace natgrad {

bool KnownPoints::HasOutcome(uint64_t hash) const {
  if (const auto entry = recent_.find(hash); entry != recent_.end()) {
    return entry->second.has_outcome;
  }
  const auto entry = older_.find(hash);
  return entry != older_.end() && entry->second.has_outcome;
}

std::optional<Outcome> KnownPoints::Recall(uint64_t hash) {
  return HasOutcome(hash) ? std::optional(Use(hash).ToOutcome()) : std::nullopt;
}

bool KnownPoints::Add(uint64_t hash, const Outcome& outcome) {
  Entry& entry = Use(hash);
  if (!entry.has_outcome) {
    ++outcome_count_;
  } else if (outcome.stopped_early != entry.stopped_early) {
    if (outcome.stopped_early) return false;
  } else if (const Outcome known = entry.ToOutcome(); !RanksBefore(outcome, known)) {
    return outcome.feasible() && !Covers(known.other_values, outcome.other_values);
  }
  entry.Store(outcome);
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

void KnownPoints::Entry::Store(const Outcome& outcome) {
  value = outcome.value;
  numbers = outcome.other_values;
  numbers.insert(numbers.end(), outcome.constraints.begin(), outcome.constraints.end());
  other_value_count = outcome.other_values.size();
  has_outcome = true;
  failed = outcome.failed;
  stopped_early = outcome.stopped_early;
}

Outcome KnownPoints::Entry::ToOutcome() const {
  const auto constraints = numbers.begin() + other_value_count;
  return {.value = value,
          .constraints = std::vector(constraints, numbers.end()),
          .failed = failed,
          .other_values = std::vector(numbers.begin(), constraints),
          .stopped_early = stopped_early};
}

void KnownPoints::Entry::Transfer(Archive& archive) {
  archive(value, numbers, other_value_count, has_outcome, failed, stopped_early, withdrawals);
  if (other_value_count > numbers.size()) archive.Reject();
}

}  // namespace natgrad
