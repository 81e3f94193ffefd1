#include "server/query/front/front_view.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>
#include <vector>

#include "base/status_macros.h"
#include "core/pareto/front_summary.h"
#include "server/spec/results/retraction.h"

namespace natgrad::server {
namespace {

// Returns the positions of `count` members, in rising order: the best in each objective, and others
// at even steps. Members that tie with the one before them are taken only once all others are.
// There must be at least that many members.
std::vector<size_t> SpreadPositions(const std::vector<FrontMember>& members, size_t count) {
  if (count == 0) return {};
  std::set<size_t> chosen;
  for (size_t i = 0; i < members.front().values.size() && chosen.size() < count; ++i) {
    const auto value = [i](const FrontMember& member) { return member.values[i]; };
    chosen.insert(std::ranges::min_element(members, {}, value) - members.begin());
  }
  std::vector<size_t> distinct;
  std::vector<size_t> tied;
  for (size_t position = 0; position < members.size(); ++position) {
    if (chosen.contains(position)) continue;
    const bool ties = position > 0 && members[position].values == members[position - 1].values;
    (ties ? tied : distinct).push_back(position);
  }
  for (const std::vector<size_t>* others : {&distinct, &tied}) {
    const size_t steps = std::min(count - chosen.size(), others->size());
    for (size_t step = 0; step < steps; ++step) {
      chosen.insert((*others)[((2 * step) + 1) * others->size() / (2 * steps)]);
    }
  }
  return {chosen.begin(), chosen.end()};
}

}  // namespace

absl::Status FrontView::AddMembersFrom(size_t first, PageLimit limit, v1::Front& page) const {
  std::vector<size_t> positions(std::min<size_t>(limit.rows, front_.members.size() - first));
  std::iota(positions.begin(), positions.end(), first);
  return AddMembers(positions, limit.bytes, page);
}

// A page that its size cuts short would lack one end of the front, so fewer members are chosen.
absl::Status FrontView::AddSpreadMembers(PageLimit limit, v1::Front& page) const {
  size_t count = std::min<size_t>(limit.rows, front_.members.size());
  while (true) {
    NATGRAD_RETURN_IF_ERROR(AddMembers(SpreadPositions(front_.members, count), limit.bytes, page));
    if (page.members_size() == count) return absl::OkStatus();
    count = page.members_size();
    page.clear_members();
  }
}

absl::Status FrontView::AddMembers(std::span<const size_t> positions, size_t max_bytes,
                                   v1::Front& page) const {
  size_t bytes = 0;
  size_t largest = 0;
  while (!positions.empty()) {
    // A trial may take megabytes, so the first one is read alone, to see how many are likely to
    // fit.
    const size_t fitting = largest == 0 ? 1 : ((max_bytes - bytes) / largest) + 1;
    const std::span<const size_t> batch = positions.first(std::min(fitting, positions.size()));
    std::vector<int64_t> ids;
    ids.reserve(batch.size());
    for (const size_t position : batch) ids.push_back(front_.members[position].id);
    NATGRAD_ASSIGN_OR_RETURN(History::Trials records, history_.ReadTrials(ids));
    for (const size_t position : batch) {
      const FrontMember& member = front_.members[position];
      v1::FrontMember view = ViewMember(member, std::move(*records.at(member.id).mutable_trial()));
      const size_t size = view.ByteSizeLong();
      bytes += size;
      largest = std::max(largest, size);
      if (bytes <= max_bytes || page.members().empty()) *page.add_members() = std::move(view);
      if (bytes > max_bytes) return absl::OkStatus();
    }
    positions = positions.subspan(batch.size());
  }
  return absl::OkStatus();
}

v1::FrontMember FrontView::ViewMember(const FrontMember& member, v1::Trial trial) const {
  v1::FrontMember view;
  // A trial that was retracted after the copy was made is shown as it was then.
  *view.mutable_trial() = BeforeRetraction(goal_, std::move(trial));
  for (size_t i = 0; i < member.values.size(); ++i) {
    view.add_values(goal_.Orient(member.values[i], i));
  }
  view.mutable_standard_errors()->Add(member.standard_errors.begin(), member.standard_errors.end());
  view.set_results(member.results);
  view.set_beyond_thresholds(goal_.has_several_objectives() &&
                             IsBeyondThresholds(member.values, front_.thresholds));
  return view;
}

void FrontView::AddSummary(v1::Front& page) const {
  FrontSummary summary;
  if (goal_.has_several_objectives()) {
    summary = Summarize(front_);
  } else if (!front_.members.empty()) {
    summary.best = summary.worst = front_.members.front().values;
  }
  for (size_t i = 0; i < goal_.objectives().size(); ++i) {
    v1::FrontAxis& axis = *page.add_objectives();
    *axis.mutable_objective() = goal_.objectives()[i];
    if (front_.members.empty()) continue;
    axis.set_best(goal_.Orient(summary.best[i], i));
    axis.set_worst(goal_.Orient(summary.worst[i], i));
    if (summary.hypervolume) axis.set_reference(goal_.Orient(summary.reference[i], i));
  }
  if (!summary.hypervolume) return;
  page.set_hypervolume(summary.hypervolume->volume);
  if (const auto error = summary.hypervolume->standard_error) page.set_hypervolume_error(*error);
  for (const FrontSummary::Growth& growth : summary.growth) {
    v1::FrontGrowth& entry = *page.add_growth();
    entry.set_results(growth.results);
    entry.set_hypervolume(growth.hypervolume);
  }
}

}  // namespace natgrad::server
