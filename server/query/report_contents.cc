#include "server/query/report_contents.h"

#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <algorithm>
#include <set>

#include "base/status_macros.h"
#include "server/json/json.h"
#include "server/query/curves/curves_view.h"
#include "server/query/listing/trial_list.h"
#include "server/query/overview.h"
#include "server/records/history.h"

namespace natgrad::server {
namespace {

// A report is one file that people send by mail, so each of its lists of trials is cut at this
// size. Neither limit was tuned.
constexpr size_t kMaxReportedListBytes = size_t{256} << 10U;
constexpr int kMaxNewestReported = 50;
// As many members as a plot has other dots, and at least the two ends of the front.
constexpr size_t kMaxMembersReported = 500;
constexpr size_t kFewestMembersReported = 2;
// As many measurements of a curve as the live page plots.
constexpr int kMaxMeasurementsReported = 100;
// This many of the best trials have their curves in a report, however old they are. Not tuned.
constexpr int kBestCurvesReported = 20;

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

// Reads the trials that a click on a curve opens, unless they are listed already.
absl::Status ReadTrialsOfCurves(const History& history, ReportContents& contents) {
  std::set<int64_t> listed;
  for (const auto* list : {&contents.best, &contents.stopped, &contents.failed}) {
    for (const v1::Trial& trial : *list) listed.insert(trial.id());
  }
  size_t bytes = 0;
  for (int i = contents.curves.curves_size() - 1; i >= 0; --i) {
    const int64_t id = contents.curves.curves(i).trial_id();
    if (listed.contains(id)) continue;
    NATGRAD_ASSIGN_OR_RETURN(storage::TrialRecord record, history.ReadTrial(id));
    bytes += record.ByteSizeLong();
    if (bytes > kMaxReportedListBytes) break;
    *contents.measured.Add() = std::move(*record.mutable_trial());
  }
  return absl::OkStatus();
}

absl::Status ReadReportedCurves(StoreReader& store, const SessionRow& row,
                                ReportContents& contents) {
  v1::GetCurvesRequest request;
  request.set_max_measurements(kMaxMeasurementsReported);
  NATGRAD_ASSIGN_OR_RETURN(contents.curves, ReadCurves(store, row, request));
  std::set<int64_t> held;
  for (const v1::Curve& curve : contents.curves.curves()) held.insert(curve.trial_id());
  for (int i = 0; i < std::min(contents.best.size(), kBestCurvesReported); ++i) {
    const v1::Trial& trial = contents.best[i];
    if (trial.has_last_measurement() && !held.contains(trial.id())) {
      request.add_trial_ids(trial.id());
    }
  }
  if (!request.trial_ids().empty()) {
    NATGRAD_ASSIGN_OR_RETURN(v1::Curves older, ReadCurves(store, row, request));
    contents.best_curves = std::move(*older.mutable_curves());
  }
  return ReadTrialsOfCurves(History(store, row.key), contents);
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
  write_list("stopped", stopped);
  write_list("failed", failed);
  write_list("retracted", retracted);
  if (!curves.curves().empty()) write_member("curves", curves);
  write_list("bestCurves", best_curves);
  write_list("measured", measured);
  writer.EndObject();
  return buffer.GetString();
}

absl::StatusOr<ReportContents> ReadReportContents(StoreReader& store, const SessionRow& row,
                                                  std::span<const v1::Estimate> leaders) {
  ReportContents contents;
  NATGRAD_ASSIGN_OR_RETURN(contents.overview, ReadOverview(store, row, 0));
  const v1::Session& session = contents.overview.session();
  const bool ranks_trials = session.progress().front_size() == 0;
  const bool any_stopped = session.progress().curves().stopped_early() > 0;
  if (ranks_trials && session.spec().noisy()) {
    NATGRAD_RETURN_IF_ERROR(ReadLeaders(History(store, row.key), leaders, contents));
  } else if (ranks_trials) {
    const char* has_value =
        any_stopped ? "state = completed AND stopped_early = false" : "state = completed";
    NATGRAD_ASSIGN_OR_RETURN(contents.best,
                             ReadReportedList(store, row, has_value, "best", kMaxBestReported));
  }
  if (any_stopped) {
    const char* is_stopped = "state = completed AND stopped_early = true";
    NATGRAD_ASSIGN_OR_RETURN(
        contents.stopped, ReadReportedList(store, row, is_stopped, "id desc", kMaxNewestReported));
  }
  NATGRAD_ASSIGN_OR_RETURN(contents.failed, ReadReportedList(store, row, "state = failed",
                                                             "id desc", kMaxNewestReported));
  NATGRAD_ASSIGN_OR_RETURN(contents.retracted, ReadReportedList(store, row, "state = retracted",
                                                                "id desc", kMaxNewestReported));
  NATGRAD_RETURN_IF_ERROR(ReadReportedCurves(store, row, contents));
  return contents;
}

}  // namespace natgrad::server
