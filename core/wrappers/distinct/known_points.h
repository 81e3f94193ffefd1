// The cache of results behind WithDistinctPoints.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/outcome.h"
#include "core/support/archive.h"

namespace natgrad {

// A withdrawn point has no result, so it may be handed out again. After this many withdrawals it
// counts as failed, so that a point which kills its workers cannot hold up the search for ever.
inline constexpr int kMaxWithdrawals = 3;

// Memory limits for Memory::kLimited. The kRememberedPoints most recently used points are
// remembered, and at most twice as many. Fewer are if their constraints would come to more than
// kRememberedConstraints numbers.
inline constexpr size_t kRememberedPoints = 25'000;
inline constexpr size_t kRememberedConstraints = 1'000'000;

// The outcome, or the number of withdrawals, of each point that was handed out or imported, by the
// point's StableHash.
class KnownPoints {
 public:
  enum class Memory : uint8_t { kAll, kLimited };

  explicit KnownPoints(Memory memory) : memory_(memory) {}

  bool HasOutcome(uint64_t hash) const;

  // Returns the point's outcome without its gradient and residuals, and marks the point as recently
  // used.
  std::optional<Outcome> Recall(uint64_t hash);

  // Records an outcome. Returns false, and keeps the old one, if the point already has an outcome
  // that is at least as good. Of two that trade one objective for another, the one that ranks first
  // is kept, and true is returned. A full result is better than any that was stopped early.
  bool Add(uint64_t hash, const Outcome& outcome);

  void NoteWithdrawal(uint64_t hash);

  // The number of points that have had an outcome, including forgotten ones.
  int64_t outcome_count() const { return outcome_count_; }

  void Transfer(Archive& archive) { archive(recent_, older_, constraint_count_, outcome_count_); }

 private:
  // An Outcome would take several times the memory, for fields that stay empty here.
  struct Entry {
    void Store(const Outcome& outcome);
    Outcome ToOutcome() const;
    void Transfer(Archive& archive);

    double value = 0;
    std::vector<double> numbers;  // The other values, and then the constraints.
    uint8_t other_value_count = 0;
    bool has_outcome = false;
    bool failed = false;
    bool stopped_early = false;
    uint8_t withdrawals = 0;
  };

  // Returns the point's entry in `recent_`, moving or creating it if necessary.
  Entry& Use(uint64_t hash);

  const Memory memory_;
  // When `recent_` is full it replaces `older_`. No point is in both.
  absl::flat_hash_map<uint64_t, Entry> recent_;
  absl::flat_hash_map<uint64_t, Entry> older_;
  size_t constraint_count_ = 0;  // The number of constraints in a successful outcome.
  int64_t outcome_count_ = 0;
};

}  // namespace natgrad
