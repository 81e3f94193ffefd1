#include "server/export/trial_selection.h"

#include <algorithm>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "base/field_error.h"
#include "base/status_macros.h"
#include "server/spec/limits.h"

namespace natgrad::server {
namespace {

// The heap holds pointers, since GCC 12 warns wrongly wherever a heap algorithm moves a variant.
using KeyPointer = std::unique_ptr<const SortKey>;

// Counts the key, its pointer, and the word that the allocator keeps beside it.
size_t MemoryOf(const SortKey& key) {
  const auto* text = std::get_if<std::string>(&key.value);
  return sizeof key + (2 * sizeof(KeyPointer)) + (text == nullptr ? 0 : text->size());
}

}  // namespace

struct TrialSelection::Round {
  std::vector<KeyPointer> keys;  // In order.
  bool is_last = true;
  size_t largest_trial_bytes = 1;
};

absl::StatusOr<TrialSelection> TrialSelection::Create(StoreReader& frozen_store,
                                                      const SessionRow& session,
                                                      const v1::Spec& spec,
                                                      const v1::ExportTrialsRequest& request,
                                                      size_t sort_bytes) {
  if (request.limit() < 0) return FieldError("limit", "must not be negative");
  NATGRAD_ASSIGN_OR_RETURN(
      TrialFilter filter,
      TrialFilter::Parse(request.filter(), spec, History(frozen_store, session.key)));
  NATGRAD_ASSIGN_OR_RETURN(TrialOrder order,
                           TrialOrder::Parse(request.order_by(), frozen_store, session));
  return TrialSelection(frozen_store, session.key, std::move(filter), std::move(order),
                        request.has_limit() ? std::optional(request.limit()) : std::nullopt,
                        sort_bytes);
}

absl::Status TrialSelection::VisitInOrder(const Visitor& visitor) const {
  int64_t wanted = limit_.value_or(INT64_MAX);
  if (order_.by_id()) return Scan(order_.descending(), wanted, visitor);
  std::optional<SortKey> last_visited;
  while (wanted > 0) {
    NATGRAD_ASSIGN_OR_RETURN(const Round round, SortRound(last_visited, wanted, visitor));
    NATGRAD_RETURN_IF_ERROR(FetchRound(round, visitor));
    if (round.is_last) break;
    wanted -= std::ssize(round.keys);
    last_visited = *round.keys.back();
  }
  return absl::OkStatus();
}

absl::Status TrialSelection::VisitInAnyOrder(const Visitor& visitor) const {
  return limit_ ? VisitInOrder(visitor) : Scan(/*descending=*/false, INT64_MAX, visitor);
}

absl::Status TrialSelection::Scan(bool descending, int64_t count, const Visitor& visitor) const {
  constexpr PageLimit kPage = {kMaxPageSize, kMaxPageBytes};
  const std::vector<Condition>& conditions = filter_.store_conditions();
  int64_t last_id = descending ? INT64_MAX : 0;
  for (bool more = count > 0; more;) {
    NATGRAD_ASSIGN_OR_RETURN(const Page<TrialRow> page,
                             descending
                                 ? store_->ListTrialsBefore(session_, last_id, conditions, kPage)
                                 : store_->ListTrials(session_, last_id, conditions, kPage));
    NATGRAD_RETURN_IF_ERROR(visitor.keep_alive());
    for (const TrialRow& row : page.rows) {
      last_id = row.id;
      NATGRAD_ASSIGN_OR_RETURN(storage::TrialRecord record, ParseTrialRecord(row.body));
      if (!filter_.Matches(record.trial())) continue;
      NATGRAD_RETURN_IF_ERROR(visitor.visit(std::move(*record.mutable_trial())));
      if (--count == 0) return absl::OkStatus();
    }
    more = page.more;
  }
  return absl::OkStatus();
}

absl::StatusOr<TrialSelection::Round> TrialSelection::SortRound(const std::optional<SortKey>& after,
                                                                int64_t count,
                                                                const Visitor& visitor) const {
  const auto precedes = [this](const KeyPointer& left, const KeyPointer& right) {
    return order_.Precedes(*left, *right);
  };
  Round round;
  std::vector<KeyPointer>& heap = round.keys;  // Its top is the last key in the order.
  size_t heap_bytes = 0;
  // Once a key is dropped, no later key may enter, even a short one that would fit: the next round
  // would then skip the dropped one.
  KeyPointer first_dropped;
  const auto offer = [&](const v1::Trial& trial) {
    KeyPointer key(new SortKey(order_.KeyOf(trial)));
    if (after && !order_.Precedes(*after, *key)) return absl::OkStatus();
    if (first_dropped && precedes(first_dropped, key)) return absl::OkStatus();
    round.largest_trial_bytes = std::max(round.largest_trial_bytes, trial.ByteSizeLong());
    heap_bytes += MemoryOf(*key);
    heap.push_back(std::move(key));
    std::ranges::push_heap(heap, precedes);
    while (std::ssize(heap) > count || (heap_bytes > sort_bytes_ && heap.size() > 1)) {
      std::ranges::pop_heap(heap, precedes);
      heap_bytes -= MemoryOf(*heap.back());
      first_dropped = std::move(heap.back());
      heap.pop_back();
    }
    return absl::OkStatus();
  };
  NATGRAD_RETURN_IF_ERROR(
      Scan(/*descending=*/false, INT64_MAX, {.visit = offer, .keep_alive = visitor.keep_alive}));
  std::ranges::sort(heap, precedes);
  round.is_last = !first_dropped;
  return round;
}

absl::Status TrialSelection::FetchRound(const Round& round, const Visitor& visitor) const {
  const size_t batch_size =
      std::clamp<size_t>(kMaxPageBytes / round.largest_trial_bytes, 1, kMaxPageSize);
  for (auto key = round.keys.begin(); key != round.keys.end();) {
    std::vector<int64_t> ids;
    for (; key != round.keys.end() && ids.size() < batch_size; ++key) ids.push_back((*key)->id);
    NATGRAD_ASSIGN_OR_RETURN(History::Trials records, history().ReadTrials(ids));
    NATGRAD_RETURN_IF_ERROR(visitor.keep_alive());
    for (const int64_t id : ids) {
      NATGRAD_RETURN_IF_ERROR(visitor.visit(std::move(*records.at(id).mutable_trial())));
    }
  }
  return absl::OkStatus();
}

}  // namespace natgrad::server
