#include "core/pareto/archive/exact_front.h"

#include <algorithm>

#include "core/support/archive.h"

namespace natgrad {

bool ExactFront::Observe(int64_t id, const Point& /*point*/, const Outcome& outcome) {
  ++results_;
  if (!outcome.feasible()) return false;
  const ParetoSet::Change change =
      set_.Offer({Padded(outcome.Values()), id, static_cast<uint64_t>(results_)});
  // Of equal members, only the earliest has added to the hypervolume.
  for (auto first = change.displaced.begin(); first != change.displaced.end();) {
    const auto end = std::find_if(first, change.displaced.end(),
                                  [&](const auto& other) { return other.values != first->values; });
    const auto earliest = std::ranges::min_element(first, end, {}, &ParetoSet::Entry::tag);
    former_members_.Add(first->values, earliest->tag, results_);
    first = end;
  }
  return change.is_gain;
}

FrontMember ExactFront::MemberOf(const ParetoSet::Entry& entry) const {
  return {
      .id = entry.id, .values = Unpadded(entry.values), .arrival = static_cast<int64_t>(entry.tag)};
}

std::vector<FormerMember> ExactFront::CopyFormerMembers() const {
  return former_members_.Copy(thresholds_.size());
}

void ExactFront::Transfer(Archive& archive) {
  std::vector<ParetoSet::Entry> entries(set_.entries().begin(), set_.entries().end());
  archive(results_, entries, former_members_);
  if (!archive.restoring()) return;
  const bool possible = results_ >= 0 && std::ranges::all_of(entries, [&](const auto& entry) {
                          return AllFinite(entry.values) && entry.tag >= 1 &&
                                 entry.tag <= static_cast<uint64_t>(results_);
                        });
  if (!possible) return archive.Reject();
  set_.Assign(std::move(entries));
}

}  // namespace natgrad
