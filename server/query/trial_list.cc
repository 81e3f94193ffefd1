#include "server/query/trial_list.h"

#include <map>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "server/records/history.h"
#include "server/spec/limits.h"

namespace natgrad::server {
namespace {

// Where a trial stands in an order. As text it is "ID", "ID #NUMBER" or "ID =TEXT".
struct SortPosition {
  static absl::StatusOr<std::optional<SortPosition>> Parse(const std::string& text) {
    if (text.empty()) return std::nullopt;
    const std::pair<std::string, std::string> parts = absl::StrSplit(text, absl::MaxSplits(' ', 1));
    SortPosition position;
    double number = 0;
    if (parts.second.starts_with('=')) {
      position.key = parts.second.substr(1);
    } else if (parts.second.starts_with('#') && absl::SimpleAtod(parts.second.substr(1), &number)) {
      position.key = number;
    }
    if (absl::SimpleAtoi(parts.first, &position.id)) return position;
    return FieldError("page_token", "is damaged");
  }

  std::string Text() const {
    if (!key) return absl::StrFormat("%d", id);
    if (const auto* text = std::get_if<std::string>(&*key)) {
      return absl::StrFormat("%d =%s", id, *text);
    }
    return absl::StrFormat("%d #%.17g", id, std::get<double>(*key));
  }

  SortKey key;
  int64_t id = 0;
};

struct Precedes {
  bool operator()(const SortPosition& left, const SortPosition& right) const {
    if (left.key == right.key) return left.id < right.id;
    if (!left.key || !right.key) return left.key.has_value();
    return descending ? *right.key < *left.key : *left.key < *right.key;
  }

  bool descending = false;
};

// The first rows of an order among those offered, up to a page.
class Leaders {
 public:
  Leaders(Precedes precedes, PageLimit limit) : rows_(precedes), limit_(limit) {}

  void Offer(SortPosition position, TrialRow row) {
    if (first_left_out_ && rows_.key_comp()(*first_left_out_, position)) return;
    bytes_ += row.body.size();
    rows_.emplace(std::move(position), std::move(row));
    while (rows_.size() > limit_.rows || (bytes_ > limit_.bytes && rows_.size() > 1)) {
      auto last = rows_.extract(std::prev(rows_.end()));
      bytes_ -= last.mapped().body.size();
      first_left_out_ = std::move(last.key());
    }
  }

  Page<TrialRow> Take() {
    Page<TrialRow> page{.more = first_left_out_.has_value()};
    for (auto& [position, row] : rows_) page.rows.push_back(std::move(row));
    return page;
  }

 private:
  std::map<SortPosition, TrialRow, Precedes> rows_;
  PageLimit limit_;
  size_t bytes_ = 0;
  std::optional<SortPosition> first_left_out_;
};

absl::StatusOr<Page<TrialRow>> ScanForPage(StoreReader& store, SessionKey session,
                                           const ListQuery& query, const TrialOrder& order,
                                           const std::optional<SortPosition>& after) {
  const Precedes precedes{order.descending};
  Leaders leaders(precedes, query.limit);
  int64_t last_id = 0;
  for (bool more = true; more;) {
    NATGRAD_ASSIGN_OR_RETURN(
        Page<TrialRow> page,
        store.ListTrials(session, last_id, query.conditions, {kMaxPageSize, kMaxPageBytes}));
    for (TrialRow& row : page.rows) {
      last_id = row.id;
      NATGRAD_ASSIGN_OR_RETURN(const auto record, ParseTrialRecord(row.body));
      SortPosition position{order.key(record.trial()), row.id};
      if (!after || precedes(*after, position)) leaders.Offer(std::move(position), std::move(row));
    }
    more = page.more;
  }
  return leaders.Take();
}

absl::StatusOr<Page<TrialRow>> ReadPage(StoreReader& store, SessionKey session,
                                        const ListQuery& query, const TrialOrder& order) {
  NATGRAD_ASSIGN_OR_RETURN(const std::optional<SortPosition> after,
                           SortPosition::Parse(query.after));
  if (order.key) return ScanForPage(store, session, query, order, after);
  if (order.descending) {
    return store.ListTrialsBefore(session, after ? after->id : INT64_MAX, query.conditions,
                                  query.limit);
  }
  return store.ListTrials(session, after ? after->id : 0, query.conditions, query.limit);
}

}  // namespace

absl::StatusOr<v1::ListTrialsResponse> ListInOrder(StoreReader& store, SessionKey session,
                                                   const ListQuery& query, const TrialOrder& order,
                                                   bool with_residuals) {
  NATGRAD_ASSIGN_OR_RETURN(Page<TrialRow> page, ReadPage(store, session, query, order));
  NATGRAD_ASSIGN_OR_RETURN(std::vector<v1::Trial> trials, ParseTrials(page.rows));
  size_t bytes = 0;
  for (size_t i = 0; with_residuals && i < trials.size(); ++i) {
    bytes += page.rows[i].body.size() + sizeof(double) * trials[i].residual_count();
    if (i > 0 && bytes > query.limit.bytes) {
      trials.resize(i);
      page.more = true;
      break;
    }
    NATGRAD_ASSIGN_OR_RETURN(trials[i],
                             History(store, session).WithResiduals(std::move(trials[i])));
  }
  v1::ListTrialsResponse response;
  if (page.more) {
    const SortPosition last{order.key ? order.key(trials.back()) : std::nullopt,
                            trials.back().id()};
    response.set_next_page_token(query.NextPageToken(last.Text()));
  }
  for (v1::Trial& trial : trials) *response.add_trials() = std::move(trial);
  return response;
}

}  // namespace natgrad::server
