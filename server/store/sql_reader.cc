#include "server/store/sql_reader.h"

#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <array>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "server/store/page_filler.h"

namespace natgrad::server {
namespace {

constexpr char kSelectSessions[] =
    "SELECT key, id, definition, state, body FROM sessions JOIN statuses ON session = key "
    "WHERE project = $1";
constexpr char kSelectTrials[] = "SELECT id, state, open, value, body FROM ";
constexpr char kSelectMeasurements[] =
    "SELECT trial, place, body FROM measurements WHERE session = $1 AND ";

// Each Read fills a row from the columns of its query, and returns the bytes that the row counts
// for in a page.
size_t Read(const SqlRow& from, SessionRow& row) {
  row = {from.Integer(0), from.Bytes(1), from.Bytes(2),
         StatusRow{static_cast<int>(from.Integer(3)), from.Bytes(4)}};
  return row.definition.size() + row.status.body.size();
}

size_t Read(const SqlRow& from, StatusRow& row) {
  row = {static_cast<int>(from.Integer(0)), from.Bytes(1)};
  return row.body.size();
}

size_t Read(const SqlRow& from, TrialRow& row) {
  row = {from.Integer(0), static_cast<int>(from.Integer(1)), from.Integer(2) != 0,
         from.IsNull(3) ? std::nullopt : std::optional(from.Real(3)), from.Bytes(4)};
  return row.body.size();
}

size_t Read(const SqlRow& from, AttachmentRow& row) {
  row = {from.Integer(0), from.Bytes(1)};
  return row.body.size();
}

size_t Read(const SqlRow& from, MeasurementRow& row) {
  row = {from.Integer(0), from.Integer(1), from.Bytes(2)};
  return row.body.size();
}

size_t Read(const SqlRow& from, EventRow& row) {
  row = {from.Integer(0), from.IsNull(1) ? std::nullopt : std::optional(from.Integer(1)),
         from.Bytes(2)};
  return row.body.size();
}

size_t Read(const SqlRow& from, MilestoneRow& row) {
  row = {from.Integer(0), from.Bytes(1)};
  return row.body.size();
}

size_t Read(const SqlRow& from, RequestRow& row) {
  row = {from.Integer(0), from.Integer(1)};
  return sizeof row;
}

size_t Read(const SqlRow& from, std::string& row) {
  row = from.Bytes(0);
  return row.size();
}

size_t Read(const SqlRow& from, int64_t& row) {
  row = from.Integer(0);
  return sizeof row;
}

// Returns `query`, which must end in a WHERE clause, with the conditions and an ORDER BY appended.
SqlQuery Filtered(SqlQuery query, const std::vector<Condition>& conditions,
                  const char* order = "id") {
  constexpr std::array kColumns = {"id", "state", "value"};
  constexpr std::array kComparisons = {"=", "!=", "<", "<=", ">", ">="};
  for (const Condition& condition : conditions) {
    const double operand = condition.operand;
    // PostgreSQL uses the index of an integer column only if the operand is an integer too.
    const bool whole = std::abs(operand) < 0x1p53 && operand == std::trunc(operand);
    query.arguments.push_back(whole ? SqlValue(static_cast<int64_t>(operand)) : operand);
    absl::StrAppend(&query.sql, " AND ", kColumns.at(static_cast<size_t>(condition.column)), " ",
                    kComparisons.at(static_cast<size_t>(condition.comparison)), " $",
                    query.arguments.size());
  }
  absl::StrAppend(&query.sql, " ORDER BY ", order);
  return query;
}

}  // namespace

template <typename Row>
absl::StatusOr<Page<Row>> SqlReader::List(const SqlQuery& query) {
  const PageLimit limit = query.limit.value_or(PageLimit{.rows = INT32_MAX, .bytes = SIZE_MAX});
  PageFiller<Row> page(limit);
  NATGRAD_RETURN_IF_ERROR(Query(query, [&](const SqlRow& from) {
    Row row;
    const size_t bytes = Read(from, row);
    return page.Add(std::move(row), bytes);
  }));
  return page.Take();
}

template <typename Row>
absl::StatusOr<std::vector<Row>> SqlReader::ListAll(const SqlQuery& query) {
  NATGRAD_ASSIGN_OR_RETURN(Page<Row> page, List<Row>(query));
  return std::move(page.rows);
}

template <typename Row>
absl::StatusOr<std::optional<Row>> SqlReader::Find(const SqlQuery& query) {
  NATGRAD_ASSIGN_OR_RETURN(std::vector<Row> rows, ListAll<Row>(query));
  return rows.empty() ? std::nullopt : std::optional(std::move(rows.front()));
}

template <typename Row>
absl::StatusOr<Page<Row>> SqlReader::ListIfPresent(std::string_view table, const SqlQuery& query) {
  NATGRAD_ASSIGN_OR_RETURN(const std::optional<std::string> found,
                           Find<std::string>({dialect_.find_table, {table}}));
  if (!found) return Page<Row>();
  return List<Row>(query);
}

absl::StatusOr<std::vector<std::string>> SqlReader::ListProjects() {
  return ListAll<std::string>({"SELECT DISTINCT project FROM sessions ORDER BY project"});
}

absl::StatusOr<int64_t> SqlReader::CountSessions(const std::string& project) {
  NATGRAD_ASSIGN_OR_RETURN(
      const std::optional<int64_t> count,
      Find<int64_t>({"SELECT count(*) FROM sessions WHERE project = $1", {project}}));
  return count.value_or(0);
}

absl::StatusOr<std::optional<SessionRow>> SqlReader::FindSession(const SessionName& name) {
  return Find<SessionRow>({absl::StrCat(kSelectSessions, " AND id = $2"), {name.project, name.id}});
}

absl::StatusOr<int64_t> SqlReader::FindSpentIds(const SessionName& name) {
  NATGRAD_ASSIGN_OR_RETURN(
      const std::optional<int64_t> last_id,
      Find<int64_t>({"SELECT last_id FROM spent_ids WHERE project = $1 AND id = $2",
                     {name.project, name.id}}));
  return last_id.value_or(0);
}

absl::StatusOr<std::optional<StatusRow>> SqlReader::FindStatus(SessionKey session) {
  return Find<StatusRow>({"SELECT state, body FROM statuses WHERE session = $1", {session}});
}

absl::StatusOr<Page<SessionRow>> SqlReader::ListSessions(const SessionName& after,
                                                         const std::vector<Condition>& conditions,
                                                         PageLimit limit) {
  return List<SessionRow>(Filtered({absl::StrCat(kSelectSessions, " AND id > $2"),
                                    {after.project, after.id},
                                    limit,
                                    "octet_length(body) + octet_length(definition)"},
                                   conditions));
}

absl::StatusOr<std::optional<TrialRow>> SqlReader::FindTrial(SessionKey session, int64_t id) {
  return Find<TrialRow>(
      {absl::StrCat(kSelectTrials, "trials WHERE session = $1 AND id = $2"), {session, id}});
}

absl::StatusOr<std::vector<TrialRow>> SqlReader::FindTrials(SessionKey session,
                                                            const std::vector<int64_t>& ids) {
  // The ids are bound as one JSON array, so that one prepared statement serves any number of them.
  rapidjson::StringBuffer json;
  rapidjson::Writer<rapidjson::StringBuffer> writer(json);
  writer.StartArray();
  for (const int64_t id : ids) writer.Int64(id);
  writer.EndArray();
  const std::string list = json.GetString();
  return ListAll<TrialRow>(
      {absl::StrCat(kSelectTrials, "trials WHERE session = $1 AND id ", dialect_.in_list),
       {session, list}});
}

absl::StatusOr<Page<TrialRow>> SqlReader::ListTrials(SessionKey session, int64_t after_id,
                                                     const std::vector<Condition>& conditions,
                                                     PageLimit limit) {
  return List<TrialRow>(
      Filtered({absl::StrCat(kSelectTrials, "trials WHERE session = $1 AND id > $2"),
                {session, after_id},
                limit},
               conditions));
}

absl::StatusOr<Page<TrialRow>> SqlReader::ListTrialsBefore(SessionKey session, int64_t before_id,
                                                           const std::vector<Condition>& conditions,
                                                           PageLimit limit) {
  return List<TrialRow>(
      Filtered({absl::StrCat(kSelectTrials, "trials WHERE session = $1 AND id < $2"),
                {session, before_id},
                limit},
               conditions, "id DESC"));
}

absl::StatusOr<std::vector<TrialRow>> SqlReader::ListOpenTrials(SessionKey session) {
  return ListAll<TrialRow>(
      {absl::StrCat(kSelectTrials, dialect_.open_trials, " WHERE session = $1 AND open = 1"),
       {session}});
}

absl::StatusOr<std::optional<std::string>> SqlReader::FindAttachment(SessionKey session,
                                                                     int64_t trial_id) {
  return Find<std::string>(
      {"SELECT body FROM attachments WHERE session = $1 AND trial = $2", {session, trial_id}});
}

absl::StatusOr<Page<AttachmentRow>> SqlReader::ListAttachments(SessionKey session, int64_t after_id,
                                                               PageLimit limit) {
  return ListIfPresent<AttachmentRow>(
      "attachments",
      {"SELECT trial, body FROM attachments WHERE session = $1 AND trial > $2 ORDER BY trial",
       {session, after_id},
       limit});
}

absl::StatusOr<std::vector<MeasurementRow>> SqlReader::FindMeasurements(SessionKey session,
                                                                        int64_t trial_id,
                                                                        int64_t first_place) {
  return ListAll<MeasurementRow>(
      {absl::StrCat(kSelectMeasurements, "trial = $2 AND place >= $3 ORDER BY place"),
       {session, trial_id, first_place}});
}

absl::StatusOr<Page<MeasurementRow>> SqlReader::ListMeasurements(SessionKey session,
                                                                 int64_t after_id,
                                                                 int64_t after_place,
                                                                 PageLimit limit) {
  return ListIfPresent<MeasurementRow>(
      "measurements",
      {absl::StrCat(kSelectMeasurements, "(trial, place) > ($2, $3) ORDER BY trial, place"),
       {session, after_id, after_place},
       limit});
}

absl::StatusOr<std::vector<int64_t>> SqlReader::ListMeasuredTrials(SessionKey session,
                                                                   int64_t count) {
  return ListAll<int64_t>(
      {"SELECT trial FROM measurements WHERE session = $1 AND place = 0 "
       "ORDER BY trial DESC LIMIT $2",
       {session, count}});
}

absl::StatusOr<Page<EventRow>> SqlReader::ListEvents(SessionKey session, int64_t after_revision,
                                                     PageLimit limit) {
  return List<EventRow>(
      {"SELECT revision, request_hash, body FROM events WHERE session = $1 AND revision > $2 "
       "ORDER BY revision",
       {session, after_revision},
       limit});
}

absl::StatusOr<std::vector<RequestRow>> SqlReader::ListRequests(SessionKey session, int64_t count) {
  return ListAll<RequestRow>(
      {"SELECT revision, request_hash FROM events WHERE session = $1 AND request_hash IS NOT NULL "
       "ORDER BY revision DESC LIMIT $2",
       {session, count}});
}

absl::StatusOr<std::vector<MilestoneRow>> SqlReader::ListMilestones(SessionKey session) {
  return ListAll<MilestoneRow>(
      {"SELECT place, body FROM milestones WHERE session = $1 ORDER BY place", {session}});
}

absl::StatusOr<std::optional<std::string>> SqlReader::FindSnapshot(SessionKey session) {
  return Find<std::string>({"SELECT body FROM snapshots WHERE session = $1", {session}});
}

}  // namespace natgrad::server
