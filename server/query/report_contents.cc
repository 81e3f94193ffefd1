#include "server/query/report_contents.h"

#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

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

}  // namespace

std::string ReportContents::Json() const {
  rapidjson::StringBuffer buffer;
  rapidjson::Writer<rapidjson::StringBuffer> writer(buffer);
  const auto write = [&](const google::protobuf::Message& message) {
    const std::string json = ToJson(message, FieldNames::kCamelCase);
    writer.RawValue(json.data(), json.size(), rapidjson::kObjectType);
  };
  const auto write_member = [&](const char* key, const google::protobuf::Message& message) {
    writer.Key(key);
    write(message);
  };
  const auto write_list = [&](const char* key, const auto& messages) {
    writer.Key(key);
    writer.StartArray();
    for (const auto& message : messages) write(message);
    writer.EndArray();
  };
  writer.StartObject();
  write_member("time", time);
  write_member("overview", overview);
  write_member("distribution", distribution);
  if (analysis) write_member("analysis", *analysis);
  if (uncertainty) write_member("uncertainty", *uncertainty);
  write_list("best", best);
  write_list("estimates", estimates);
  write_list("failed", failed);
  writer.EndObject();
  return buffer.GetString();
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
