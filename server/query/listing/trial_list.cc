#include "server/query/listing/trial_list.h"

#include <re2/re2.h>

#include <functional>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "server/query/listing/page_collector.h"
#include "server/query/listing/page_request.h"
#include "server/query/listing/trial_filter.h"
#include "server/query/listing/trial_order.h"
#include "server/records/history.h"
#include "server/spec/limits.h"

namespace natgrad::server {
namespace {

// A key as the place in a page token: "ID GROUP #NUMBER" or "ID GROUP =TEXT".
std::string PlaceOfKey(const SortKey& key) {
  if (const auto* text = std::get_if<std::string>(&key.value)) {
    return absl::StrFormat("%d %d =%s", key.id, key.group, *text);
  }
  return absl::StrFormat("%d %d #%.17g", key.id, key.group, std::get<double>(key.value));
}

absl::StatusOr<std::optional<SortKey>> KeyOfPlace(const std::string& place) {
  if (place.empty()) return std::nullopt;
  static const LazyRE2 kPlace = {R"((?s)(\d+) (\d+) ([#=])(.*))"};
  SortKey key;
  std::string mark;
  std::string value;
  double number = 0;
  if (!RE2::FullMatch(place, *kPlace, &key.id, &key.group, &mark, &value) ||
      (mark == "#" && !absl::SimpleAtod(value, &number))) {
    return FieldError("page_token", "is damaged");
  }
  key.value = mark == "#" ? FieldValue(number) : FieldValue(value);
  return key;
}

// The page of matching trials that follows `after`. By id, reading starts there and stops when the
// page is full. In any other order, any trial may belong to the page, so all are read.
absl::StatusOr<Page<v1::Trial>> CollectPage(StoreReader& store, SessionKey session,
                                            const TrialFilter& filter, const TrialOrder& order,
                                            const std::optional<SortKey>& after, PageLimit limit) {
  const bool newest_first = order.by_id() && order.descending();
  int64_t last_id = newest_first ? INT64_MAX : 0;
  if (order.by_id() && after) last_id = after->id;
  // If the store's own order and conditions decide, one row more than a page shows whether it ends.
  const bool store_decides = order.by_id() && filter.decided_by_store();
  const PageLimit batch = {store_decides ? limit.rows + 1 : kMaxPageSize, kMaxPageBytes};
  const std::vector<Condition>& conditions = filter.store_conditions();

  PageCollector<SortKey, v1::Trial> collector(std::bind_front(&TrialOrder::Precedes, &order),
                                              limit);
  for (bool more = true; more;) {
    NATGRAD_ASSIGN_OR_RETURN(const Page<TrialRow> rows,
                             newest_first
                                 ? store.ListTrialsBefore(session, last_id, conditions, batch)
                                 : store.ListTrials(session, last_id, conditions, batch));
    for (const TrialRow& row : rows.rows) {
      last_id = row.id;
      NATGRAD_ASSIGN_OR_RETURN(storage::TrialRecord record, ParseTrialRecord(row.body));
      if (!filter.Matches(record.trial())) continue;
      SortKey key = order.KeyOf(record.trial());
      if (after && !order.Precedes(*after, key)) continue;
      const size_t bytes = record.trial().ByteSizeLong();
      collector.Offer(std::move(key), std::move(*record.mutable_trial()), bytes);
      if (order.by_id() && collector.overflowed()) return collector.Take();
    }
    more = rows.more;
  }
  return collector.Take();
}

// Residuals are stored apart and may be large, so the page may have to end sooner with them.
absl::Status AddResiduals(const History& history, size_t max_bytes, Page<v1::Trial>& page) {
  size_t bytes = 0;
  for (size_t i = 0; i < page.rows.size(); ++i) {
    v1::Trial& trial = page.rows[i];
    bytes += trial.ByteSizeLong() + (sizeof(double) * trial.residual_count());
    if (i > 0 && bytes > max_bytes) {
      page.rows.resize(i);
      page.more = true;
      break;
    }
    NATGRAD_ASSIGN_OR_RETURN(trial, history.WithResiduals(std::move(trial)));
  }
  return absl::OkStatus();
}

// Most lists have no filter, and need not parse the spec, which may be large.
absl::StatusOr<TrialFilter> FilterOfRequest(const std::string& text, StoreReader& store,
                                            const SessionRow& session) {
  if (text.empty()) return TrialFilter();
  NATGRAD_ASSIGN_OR_RETURN(const auto definition,
                           ParseStored<storage::Definition>(session.definition));
  return TrialFilter::Parse(text, definition.spec(), History(store, session.key));
}

}  // namespace

absl::StatusOr<v1::ListTrialsResponse> ReadTrialPage(StoreReader& store, const SessionRow& session,
                                                     const v1::ListTrialsRequest& request,
                                                     size_t max_bytes) {
  NATGRAD_ASSIGN_OR_RETURN(const TrialFilter filter,
                           FilterOfRequest(request.filter(), store, session));
  NATGRAD_ASSIGN_OR_RETURN(const TrialOrder order,
                           TrialOrder::Parse(request.order_by(), store, session));
  const std::string list =
      absl::StrCat(session.id, "\n", request.order_by(), "\n", request.filter());
  NATGRAD_ASSIGN_OR_RETURN(const PageRequest wanted,
                           PageRequest::Parse(request.page_size(), request.page_token(), list));
  NATGRAD_ASSIGN_OR_RETURN(const std::optional<SortKey> after, KeyOfPlace(wanted.after));

  NATGRAD_ASSIGN_OR_RETURN(
      Page<v1::Trial> page,
      CollectPage(store, session.key, filter, order, after, {wanted.limit.rows, max_bytes}));
  if (!request.omit_residuals()) {
    NATGRAD_RETURN_IF_ERROR(AddResiduals(History(store, session.key), max_bytes, page));
  }
  v1::ListTrialsResponse response;
  if (page.more) {
    response.set_next_page_token(wanted.TokenAfter(PlaceOfKey(order.KeyOf(page.rows.back()))));
  }
  for (v1::Trial& trial : page.rows) *response.add_trials() = std::move(trial);
  return response;
}

}  // namespace natgrad::server
