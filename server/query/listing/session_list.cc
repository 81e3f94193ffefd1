#include "server/query/listing/session_list.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "server/query/listing/filter_text.h"
#include "server/query/listing/page_request.h"
#include "server/query/listing/trial_filter.h"
#include "server/query/session_view.h"
#include "server/records/history.h"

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
bool LabelsMatch(const v1::Session& session, const std::vector<FilterTerm>& terms) {
  return std::ranges::all_of(terms, [&session](const FilterTerm& term) {
    const auto label = session.labels().find(term.field.substr(term.field.find('.') + 1));
    return label != session.labels().end() && term.Holds(label->second, term.operand);
  });
}

absl::StatusOr<bool> BestTrialMatches(const v1::Session& session,
                                      const std::vector<FilterTerm>& terms) {
  if (terms.empty()) return true;
  NATGRAD_ASSIGN_OR_RETURN(const TrialFilter filter,
                           TrialFilter::ForAnySpace(terms, session.spec()));
  if (!session.has_best_trial()) return filter.Matches(session.nearest_trial());
  // In a noisy session the best value is a mean, and not the one trial's draw.
  v1::Trial best = session.best_trial();
  best.set_value(session.progress().best_value());
  return filter.Matches(best);
}

}  // namespace

absl::StatusOr<v1::ListSessionsResponse> ReadSessionPage(StoreReader& store,
                                                         const std::string& project,
                                                         const v1::ListSessionsRequest& request) {
  NATGRAD_ASSIGN_OR_RETURN(const SessionFilter filter, ParseSessionFilter(request.filter()));
  NATGRAD_ASSIGN_OR_RETURN(
      const PageRequest wanted,
      PageRequest::Parse(request.page_size(), request.page_token(), request.filter()));

  v1::ListSessionsResponse response;
  size_t bytes = 0;
  std::string last_read = wanted.after;
  for (bool more = true; more;) {
    NATGRAD_ASSIGN_OR_RETURN(
        const Page<SessionRow> rows,
        store.ListSessions({project, last_read}, filter.on_state, wanted.limit));
    more = rows.more;
    for (const SessionRow& row : rows.rows) {
      last_read = row.id;
      absl::StatusOr<v1::Session> session = ViewSession(store, row);
      if (absl::IsNotFound(session.status())) continue;  // It was deleted meanwhile.
      NATGRAD_RETURN_IF_ERROR(session.status());
      NATGRAD_ASSIGN_OR_RETURN(const bool matches,
                               BestTrialMatches(*session, filter.on_best_trial));
      if (!matches || !LabelsMatch(*session, filter.on_labels)) continue;

      bytes += session->ByteSizeLong();
      const bool too_large = bytes > wanted.limit.bytes && !response.sessions().empty();
      if (too_large || response.sessions_size() == wanted.limit.rows) {
        response.set_next_page_token(wanted.TokenAfter(response.sessions().rbegin()->id()));
        return response;
      }
      *response.add_sessions() = *std::move(session);
    }
    if (more && response.sessions_size() == wanted.limit.rows) {
      response.set_next_page_token(wanted.TokenAfter(last_read));
      return response;
    }
  }
  return response;
}

}  // namespace natgrad::server
