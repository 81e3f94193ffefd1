// The vectors that no other dominates, among those offered so far.
#pragma once

#include <cstdint>
#include <set>
#include <tuple>
#include <vector>

#include "core/pareto/archive/dominance_tree.h"
#include "core/pareto/dominance.h"

namespace natgrad {

PaddedValues Padded(const Values& values);
bool AllFinite(const PaddedValues& values);

class ParetoSet {
 public:
  struct Entry {
    // Entries are ordered as FrontKeeper::Members are.
    bool operator<(const Entry& other) const {
      return std::tie(values, id, tag) < std::tie(other.values, other.id, other.tag);
    }

    template <typename Archive>
    void Transfer(Archive& archive) {
      archive(values, id, tag);
    }

    PaddedValues values = {};
    int64_t id = 0;
    uint64_t tag = 0;  // For the owner's use.
  };

  struct Change {
    bool entered = false;
    bool is_gain = false;               // As FrontKeeper::Observe defines it.
    std::vector<Entry> displaced = {};  // In their order.
  };

  explicit ParetoSet(const Values& thresholds) : thresholds_(Padded(thresholds)) {}

  Change Offer(const Entry& entry);

  // Removes one of the entries. The caller must offer again those that it had dominated.
  void Remove(const Entry& entry);

  // Replaces all entries. None of the new ones may dominate another.
  void Assign(std::vector<Entry> entries);

  const std::set<Entry>& entries() const { return entries_; }

  bool IsWithinThresholds(const Entry& entry) const { return Covers(entry.values, thresholds_); }

 private:
  // The first entry with these values, or the end.
  std::set<Entry>::const_iterator FindEqual(const PaddedValues& values) const;

  PaddedValues thresholds_;
  std::set<Entry> entries_;
  DominanceTree tree_;  // The entries' values, each only once.
  int64_t within_thresholds_ = 0;
};

}  // namespace natgrad
