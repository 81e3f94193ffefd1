#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "absl/container/flat_hash_map.h"
#include "core/outcome.h"
#include "core/support/archive.h"

namespace natgrad {

// A withdrawn point has no result, so it may be handed out again, this many times in all. After
// that it counts as failed.
inline constexpr int kMaxWithdrawals = 3;

// With limited memory, at least this many of the points that were last used are remembered, and at
// most twice as many. They are fewer if their constraints have more numbers than the second limit.
inline constexpr size_t kRememberedPoints = 25'000;
inline constexpr size_t kRememberedConstraints = 1'000'000;

// What became of the points that were handed out or imported, by their hashes.
class KnownPoints {
 public:
  enum class Memory : uint8_t { kAll, kLimited };

  explicit KnownPoints(Memory memory) : memory_(memory) {}

  bool HasOutcome(uint64_t hash) const;

  // The outcome without its gradient and residuals. This counts as a use of the point.
  std::optional<Outcome> Recall(uint64_t hash);

  // False if the point has an outcome already that is at least as good, which then stays.
  bool Add(uint64_t hash, const Outcome& outcome);

  void NoteWithdrawal(uint64_t hash);

  // The points that have had an outcome, forgotten ones included.
  int64_t outcome_count() const { return outcome_count_; }

  void Transfer(Archive& archive) { archive(recent_, older_, constraint_count_, outcome_count_); }

 private:
  struct Entry {
    void Transfer(Archive& archive) { archive(outcome, withdrawals); }

    std::optional<Outcome> outcome;
    uint8_t withdrawals = 0;
  };

  Entry& Use(uint64_t hash);

  const Memory memory_;
  // When `recent_` is full it replaces `older_`. No point is in both.
  absl::flat_hash_map<uint64_t, Entry> recent_;
  absl::flat_hash_map<uint64_t, Entry> older_;
  size_t constraint_count_ = 0;  // Of an outcome that is not a failure.
  int64_t outcome_count_ = 0;
};

}  // namespace natgrad
