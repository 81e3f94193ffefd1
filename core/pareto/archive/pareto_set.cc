#include "core/pareto/archive/pareto_set.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace natgrad {

PaddedValues Padded(const Values& values) {
  PaddedValues padded = {};
  std::copy_n(values.begin(), std::min(values.size(), padded.size()), padded.begin());
  return padded;
}

bool AllFinite(const PaddedValues& values) {
  return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
}

ParetoSet::Change ParetoSet::Offer(const Entry& entry) {
  Change change;
  if (!tree_.AnyCovers(entry.values)) {
    change.is_gain = IsWithinThresholds(entry) || within_thresholds_ == 0;
    std::vector<PaddedValues> covered = tree_.ExtractCoveredBy(entry.values);
    std::ranges::sort(covered);
    for (const PaddedValues& values : covered) {
      for (auto old = FindEqual(values); old != entries_.end() && old->values == values;
           old = entries_.erase(old)) {
        within_thresholds_ -= IsWithinThresholds(*old);
        change.displaced.push_back(*old);
      }
    }
    tree_.Insert(entry.values);
  } else if (FindEqual(entry.values) == entries_.end()) {
    return change;
  }
  change.entered = true;
  if (entries_.insert(entry).second) within_thresholds_ += IsWithinThresholds(entry);
  return change;
}

void ParetoSet::Remove(const Entry& entry) {
  if (entries_.erase(entry) > 0) within_thresholds_ -= IsWithinThresholds(entry);
  // An entry covers no vector in the tree but its own.
  if (FindEqual(entry.values) == entries_.end()) tree_.ExtractCoveredBy(entry.values);
}

void ParetoSet::Assign(std::vector<Entry> entries) {
  std::sort(entries.begin(), entries.end());
  entries_ = {entries.begin(), entries.end()};
  within_thresholds_ = 0;
  std::vector<PaddedValues> distinct;
  for (const Entry& entry : entries_) {
    within_thresholds_ += IsWithinThresholds(entry);
    if (distinct.empty() || distinct.back() != entry.values) distinct.push_back(entry.values);
  }
  tree_ = DominanceTree(std::move(distinct));
}

std::set<ParetoSet::Entry>::const_iterator ParetoSet::FindEqual(const PaddedValues& values) const {
  const auto entry = entries_.lower_bound({.values = values, .id = INT64_MIN});
  return entry != entries_.end() && entry->values == values ? entry : entries_.end();
}

}  // namespace natgrad
