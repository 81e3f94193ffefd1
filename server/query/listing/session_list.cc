#include "server/query/listing/session_list.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "server/query/listing/filter_text.h"
#include "server/query/listing/page_collector.h"
#include "server/query/listing/page_request.h"
#include "server/query/listing/session_order.h"
#include "server/query/listing/session_search.h"
#include "server/query/listing/trial_filter.h"
#include "server/query/session_view.h"
#include "server/records/history.h"
#include "server/spec/limits.h"

namespace natgrad::server {
namespace {

struct SessionFilter {
  std::vector<Condition> on_state;
  std::vector<FilterTerm> on_labels;
  std::vector<FilterTerm> on_best_trial;
};

absl::StatusOr<SessionFilter> ParseSessionFilter(const std::string& text) {
  NATGRAD_ASSIGN_OR_RETURN(const std::vector<FilterTerm> terms, ParseFilterTerms(text));
  SessionFilter filter;
  for (const FilterTerm& term : terms) {
    if (absl::EqualsIgnoreCase(term.field, "state")) {
      NATGRAD_ASSIGN_OR_RETURN(
          const int state, StateOperand(term, *v1::SessionState_descriptor(), "SESSION_STATE_"));
      filter.on_state.push_back(
          {Condition::Column::kState, term.comparison, static_cast<double>(state)});
    } else if (absl::StartsWithIgnoreCase(term.field, "labels.")) {
      NATGRAD_RETURN_IF_ERROR(RequireEqualityTest(term, "labels"));
      filter.on_labels.push_back(term);
    } else if (absl::EqualsIgnoreCase(term.field, "feasible") ||
               absl::EqualsIgnoreCase(term.field, "value") ||
               absl::StartsWithIgnoreCase(term.field, "metrics.") ||
               absl::StartsWithIgnoreCase(term.field, "params.")) {
      filter.on_best_trial.push_back(term);
    } else {
      return FieldError("filter", "cannot compare \"" + term.field +
                                      "\", only state, labels.KEY, and the best trial's "
                                      "feasible, value, metrics.NAME and params.VARIABLE");
    }
  }
  // A bad operand is refused even if there is no session to compare it with.
  NATGRAD_RETURN_IF_ERROR(TrialFilter::ForAnySpace(filter.on_best_trial, v1::Spec()).status());
  return filter;
}

// A session that lacks a label passes no comparison of that label.
bool LabelsMatch(const storage::SessionStatus& status, const std::vector<FilterTerm>& terms) {
  return std::ranges::all_of(terms, [&status](const FilterTerm& term) {
    const auto label = status.labels().find(term.field.substr(term.field.find('.') + 1));
    return label != status.labels().end() && term.Holds(label->second, term.operand);
  });
}

absl::StatusOr<bool> BestTrialMatches(StoreReader& store, const SessionRow& row,
                                      const std::vector<FilterTerm>& terms) {
  if (terms.empty()) return true;
  const absl::StatusOr<v1::Session> viewed = ViewSession(store, row);
  if (absl::IsNotFound(viewed.status())) return false;  // It was deleted meanwhile.
  NATGRAD_RETURN_IF_ERROR(viewed.status());
  const v1::Session& session = *viewed;
  NATGRAD_ASSIGN_OR_RETURN(const TrialFilter filter,
                           TrialFilter::ForAnySpace(terms, session.spec()));
  if (!session.has_best_trial()) return filter.Matches(session.nearest_trial());
  // In a noisy session the best value is a mean, and not the one trial's draw.
  v1::Trial best = session.best_trial();
  best.set_value(session.progress().best_value());
  return filter.Matches(best);
}

// Which sessions a request asks for, and in which order.
struct SessionQuery {
  SessionFilter filter;
  SessionSearch search;
  SessionOrder order;
  PageRequest page;
  std::optional<SessionSortKey> after;
};

absl::StatusOr<SessionQuery> ParseSessionQuery(const v1::ListSessionsRequest& request) {
  NATGRAD_ASSIGN_OR_RETURN(SessionFilter filter, ParseSessionFilter(request.filter()));
  NATGRAD_ASSIGN_OR_RETURN(SessionSearch search, SessionSearch::Parse(request.search()));
  NATGRAD_ASSIGN_OR_RETURN(const SessionOrder order, SessionOrder::Parse(request.order_by()));
  const std::string list =
      absl::StrCat(request.order_by(), "\n", request.search(), "\n", request.filter());
  NATGRAD_ASSIGN_OR_RETURN(PageRequest page,
                           PageRequest::Parse(request.page_size(), request.page_token(), list));
  SessionQuery query{std::move(filter), std::move(search), order, std::move(page)};
  if (!query.page.after.empty()) {
    NATGRAD_ASSIGN_OR_RETURN(query.after, SessionSortKey::OfPlace(query.page.after));
  }
  return query;
}

// Returns the session's key if it matches the query, and comes after the last page. The best trial
// costs another read of the store, so it is tested last.
absl::StatusOr<std::optional<SessionSortKey>> KeyIfWanted(StoreReader& store, const SessionRow& row,
                                                          const SessionQuery& query) {
  NATGRAD_ASSIGN_OR_RETURN(const auto status, ParseStored<storage::SessionStatus>(row.status.body));
  if (!LabelsMatch(status, query.filter.on_labels)) return std::nullopt;
  if (!query.search.Matches(row.id, status.labels())) return std::nullopt;
  NATGRAD_ASSIGN_OR_RETURN(SessionSortKey key, query.order.KeyOf(row, status));
  if (query.after && !query.order.Precedes(*query.after, key)) return std::nullopt;
  NATGRAD_ASSIGN_OR_RETURN(const bool matches,
                           BestTrialMatches(store, row, query.filter.on_best_trial));
  if (!matches) return std::nullopt;
  return key;
}

struct PlacedSession {
  std::string place;
  SessionRow row;
};

// In the store's own order, reading starts after the last page and stops when this one is full. In
// any other order, any session may belong to the page, so all are read.
absl::StatusOr<Page<PlacedSession>> CollectSessions(StoreReader& store, const std::string& project,
                                                    const SessionQuery& query) {
  const bool in_order = query.order.is_stored_order();
  std::string last_read = in_order && query.after ? query.after->id : "";
  const PageLimit limit = query.page.limit;
  const PageLimit batch = {in_order ? std::max(limit.rows, kDefaultPageSize) + 1 : kMaxPageSize,
                           kMaxPageBytes};
  PageCollector<SessionSortKey, PlacedSession> collector(
      std::bind_front(&SessionOrder::Precedes, &query.order), limit);
  for (bool more = true; more;) {
    NATGRAD_ASSIGN_OR_RETURN(
        Page<SessionRow> rows,
        store.ListSessions({project, last_read}, query.filter.on_state, batch));
    for (SessionRow& row : rows.rows) {
      last_read = row.id;
      NATGRAD_ASSIGN_OR_RETURN(const std::optional<SessionSortKey> key,
                               KeyIfWanted(store, row, query));
      if (!key) continue;
      const size_t bytes = row.definition.size() + row.status.body.size();
      collector.Offer(*key, {key->Place(), std::move(row)}, bytes);
      if (in_order && collector.overflowed()) return collector.Take();
    }
    more = rows.more;
  }
  return collector.Take();
}

}  // namespace

absl::StatusOr<v1::ListSessionsResponse> ReadSessionPage(StoreReader& store,
                                                         const std::string& project,
                                                         const v1::ListSessionsRequest& request) {
  NATGRAD_ASSIGN_OR_RETURN(const SessionQuery query, ParseSessionQuery(request));
  NATGRAD_ASSIGN_OR_RETURN(Page<PlacedSession> page, CollectSessions(store, project, query));
  v1::ListSessionsResponse response;
  size_t bytes = 0;
  std::string last_place;
  for (const PlacedSession& placed : page.rows) {
    absl::StatusOr<v1::Session> session = ViewSession(store, placed.row);
    if (!absl::IsNotFound(session.status())) {  // It may have been deleted meanwhile.
      NATGRAD_RETURN_IF_ERROR(session.status());
      // With their best trials, fewer sessions may fit than did without.
      bytes += session->ByteSizeLong();
      if (bytes > query.page.limit.bytes && !response.sessions().empty()) {
        page.more = true;
        break;
      }
      *response.add_sessions() = *std::move(session);
    }
    last_place = placed.place;
  }
  if (page.more) response.set_next_page_token(query.page.TokenAfter(last_place));
  return response;
}

}  // namespace natgrad::server
