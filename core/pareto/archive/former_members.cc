#include "core/pareto/archive/former_members.h"

#include <algorithm>

#include "core/pareto/archive/pareto_set.h"
#include "core/support/archive.h"

namespace natgrad {

void FormerMembers::Add(const PaddedValues& values, int64_t arrival, int64_t departure) {
  records_.push_back({values, arrival, departure});
  if (records_.size() <= kMaxRecords) return;
  std::ranges::stable_sort(records_, {}, [](const Record& record) {
    return static_cast<double>(record.arrival) / static_cast<double>(record.departure);
  });
  records_.resize(kMaxRecords / 2);
}

std::vector<FormerMember> FormerMembers::Copy(size_t objectives) const {
  std::vector<FormerMember> members;
  members.reserve(records_.size());
  for (const Record& record : records_) {
    members.push_back(
        {Values(record.values.begin(), record.values.begin() + objectives), record.arrival});
  }
  return members;
}

void FormerMembers::Transfer(Archive& archive) { archive(records_); }

void FormerMembers::Record::Transfer(Archive& archive) {
  archive(values, arrival, departure);
  if (!AllFinite(values) || arrival < 1 || departure < arrival) archive.Reject();
}

}  // namespace natgrad
