#include "server/query/report_contents.h"

#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <algorithm>

#include "base/status_macros.h"
#include "server/json/json.h"
#include "server/query/listing/trial_list.h"
#include "server/query/overview.h"
#include "server/records/history.h"

namespace natgrad::server {
namespace {

// A report is one file that people send by mail, so each of its lists of trials is cut at this
// size. Neither limit was tuned.
constexpr size_t kMaxReportedListBytes = size_t{256} << 10U;
constexpr int kMaxFailuresReported = 50;
// As many members as a plot has other dots, and at least the two ends of the front.
constexpr size_t kMaxMembersReported = 500;
constexpr size_t kFewestMembersReported = 2;

absl::StatusOr<google::protobuf::RepeatedPtrField<v1::Trial>> ReadReportedList(
    StoreReader& store, const SessionRow& row, const std::string& filter,
    const std::string& order_by, int count) {
  v1::ListTrialsRequest request;
  request.set_filter(filter);
  request.set_order_by(order_by);
  request.set_page_size(count);
  request.set_omit_residuals(true);
  NATGRAD_ASSIGN_OR_RETURN(v1::ListTrialsResponse page,
                           ReadTrialPage(store, row, request, kMaxReportedListBytes));
  return std::move(*page.mutable_trials());
}

absl::Status ReadLeaders(const History& history, std::span<const v1::Estimate> leaders,
                         ReportContents& contents) {
  size_t bytes = 0;
  for (const v1::Estimate& estimate : leaders) {
    NATGRAD_ASSIGN_OR_RETURN(storage::TrialRecord record, history.ReadTrial(estimate.trial_id()));
    bytes += record.ByteSizeLong();
    if (bytes > kMaxReportedListBytes && !contents.best.empty()) break;
    *contents.best.Add() = std::move(*record.mutable_trial());
    *contents.estimates.Add() = estimate;
  }
  return absl::OkStatus();
}

}  // namespace

v1::GetFrontRequest ReportedFrontRequest(const v1::Session& session) {
  v1::GetFrontRequest request;
  request.set_session_id(session.id());
  request.set_session_uid(session.uid());
  request.set_spread(true);
  const size_t room = kMaxReportedListBytes / (session.best_trial().ByteSizeLong() + 1);
  request.set_page_size(std::clamp(room, kFewestMembersReported, kMaxMembersReported));
  return request;
}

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
  if (overview.session().spec().objectives_size() > 1) write_member("front", front);
  write_list("importances", importances);
  write_list("best", best);
  write_list("estimates", estimates);
  write_list("failed", failed);
  write_list("retracted", retracted);
  writer.EndObject();
  return buffer.GetString();
}

absl::StatusOr<ReportContents> ReadReportContents(StoreReader& store, const SessionRow& row,
                                                  std::span<const v1::Estimate> leaders) {
  ReportContents contents;
  NATGRAD_ASSIGN_OR_RETURN(contents.overview, ReadOverview(store, row, 0));
  const v1::Session& session = contents.overview.session();
  const bool ranks_trials = session.progress().front_size() == 0;
  if (ranks_trials && session.spec().noisy()) {
    NATGRAD_RETURN_IF_ERROR(ReadLeaders(History(store, row.key), leaders, contents));
  } else if (ranks_trials) {
    NATGRAD_ASSIGN_OR_RETURN(
        contents.best, ReadReportedList(store, row, "state = completed", "best", kMaxBestReported));
  }
  NATGRAD_ASSIGN_OR_RETURN(contents.failed, ReadReportedList(store, row, "state = failed",
                                                             "id desc", kMaxFailuresReported));
  NATGRAD_ASSIGN_OR_RETURN(contents.retracted, ReadReportedList(store, row, "state = retracted",
                                                                "id desc", kMaxFailuresReported));
  return contents;
}

}  // namespace natgrad::server
