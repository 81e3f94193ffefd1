#include "server/query/report_contents.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/status_macros.h"
#include "server/json/json.h"
#include "server/query/overview.h"
#include "server/query/trial_list.h"
#include "server/records/history.h"
#include "server/records/nearest_trial.h"
#include "server/spec/goal.h"

namespace natgrad::server {
namespace {

constexpr PageLimit kBestReported = {.rows = kMaxBestReported, .bytes = size_t{256} << 10U};
constexpr PageLimit kFailuresReported = {.rows = 50, .bytes = size_t{256} << 10U};

ListQuery InState(v1::TrialState state, PageLimit limit) {
  return {
      .conditions = {{.column = Condition::Column::kState, .operand = static_cast<double>(state)}},
      .limit = limit};
}

// Infeasible trials come last. If there are no others, the nearest comes first.
absl::StatusOr<TrialOrder> BestFirst(StoreReader& store, const SessionRow& row,
                                     const v1::Session& session) {
  const Goal goal(session.spec());
  if (session.has_best_trial()) {
    return TrialOrder{.key = [goal](const v1::Trial& trial) {
      return trial.feasible() ? SortKey(goal.Orient(trial.value())) : std::nullopt;
    }};
  }
  NATGRAD_ASSIGN_OR_RETURN(auto status, ParseStored<storage::SessionStatus>(row.status.body));
  NATGRAD_RETURN_IF_ERROR(AddMissingLimitRecord(session.spec(), History(store, row.key), status));
  return TrialOrder{.key = [goal, record = status.limit_record()](const v1::Trial& trial) {
    return SortKey(DistanceFromLimits(ReadLimits(goal, trial), record));
  }};
}

absl::Status ReadLeaders(const History& history, std::span<const v1::Estimate> leaders,
                         ReportContents& contents) {
  size_t bytes = 0;
  for (const v1::Estimate& estimate : leaders) {
    NATGRAD_ASSIGN_OR_RETURN(storage::TrialRecord record, history.ReadTrial(estimate.trial_id()));
    bytes += record.ByteSizeLong();
    if (bytes > kBestReported.bytes && !contents.best.empty()) break;
    *contents.best.Add() = std::move(*record.mutable_trial());
    *contents.estimates.Add() = estimate;
  }
  return absl::OkStatus();
}

template <typename Message>
std::string JsonList(const google::protobuf::RepeatedPtrField<Message>& messages) {
  const auto append = [](std::string* out, const Message& each) { *out += PrintJson(each); };
  return absl::StrCat("[", absl::StrJoin(messages, ",", append), "]");
}

}  // namespace

std::string ReportContents::Json() const {
  return absl::StrCat(R"({"time":)", PrintJson(time), R"(,"overview":)", PrintJson(overview),
                      R"(,"distribution":)", PrintJson(distribution),
                      analysis ? R"(,"analysis":)" + PrintJson(*analysis) : "",
                      uncertainty ? R"(,"uncertainty":)" + PrintJson(*uncertainty) : "",
                      R"(,"best":)", JsonList(best), R"(,"estimates":)", JsonList(estimates),
                      R"(,"failed":)", JsonList(failed), "}");
}

absl::StatusOr<ReportContents> ReadReportContents(StoreReader& store, const SessionRow& row,
                                                  std::span<const v1::Estimate> leaders) {
  ReportContents contents;
  NATGRAD_ASSIGN_OR_RETURN(contents.overview, ReadOverview(store, row, 0));
  if (contents.overview.session().spec().noisy()) {
    NATGRAD_RETURN_IF_ERROR(ReadLeaders(History(store, row.key), leaders, contents));
  } else {
    NATGRAD_ASSIGN_OR_RETURN(const TrialOrder order,
                             BestFirst(store, row, contents.overview.session()));
    NATGRAD_ASSIGN_OR_RETURN(
        v1::ListTrialsResponse best,
        ListInOrder(store, row.key, InState(v1::TRIAL_STATE_COMPLETED, kBestReported), order));
    contents.best.Swap(best.mutable_trials());
  }
  NATGRAD_ASSIGN_OR_RETURN(
      v1::ListTrialsResponse failed,
      ListInOrder(store, row.key, InState(v1::TRIAL_STATE_FAILED, kFailuresReported),
                  {.descending = true}));
  contents.failed.Swap(failed.mutable_trials());
  return contents;
}

}  // namespace natgrad::server
