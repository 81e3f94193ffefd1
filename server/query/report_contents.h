// Gathers the data that the HTML report of a session shows.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "natgrad/v1/service.pb.h"
#include "server/store/store.h"

namespace natgrad::server {

inline constexpr int kMaxBestReported = 100;

// Returns the request for the part of the front that a report holds.
v1::GetFrontRequest ReportedFrontRequest(const v1::Session& session);

struct ReportContents {
  // Returns the contents as the JSON that the report's script reads.
  std::string Json() const;

  google::protobuf::Timestamp time;
  v1::Overview overview;
  v1::Distribution distribution;
  std::optional<v1::AnalyzeResponse> analysis;
  std::optional<v1::Uncertainty> uncertainty;
  v1::Front front;  // Only with several objectives.
  google::protobuf::RepeatedPtrField<v1::Importance> importances;
  // Empty if there is a front with members, since no trial is then better than all others.
  google::protobuf::RepeatedPtrField<v1::Trial> best;
  // Only for a noisy session: for each of `best`, the estimate from all results at its point.
  google::protobuf::RepeatedPtrField<v1::Estimate> estimates;
  google::protobuf::RepeatedPtrField<v1::Trial> stopped;    // Stopped early, newest first.
  google::protobuf::RepeatedPtrField<v1::Trial> failed;     // Newest first.
  google::protobuf::RepeatedPtrField<v1::Trial> retracted;  // Newest first.
  v1::Curves curves;
  // The curves of the first few of `best`, if `curves` lacks them.
  google::protobuf::RepeatedPtrField<v1::Curve> best_curves;
  // The trials of `curves` that no other list has, newest first.
  google::protobuf::RepeatedPtrField<v1::Trial> measured;
};

// Fills in the overview, the lists of trials and the curves, which come from the store. The caller
// adds the rest. `leaders` are the best points of a noisy session, which are listed instead of its
// best single results.
absl::StatusOr<ReportContents> ReadReportContents(StoreReader& store, const SessionRow& row,
                                                  std::span<const v1::Estimate> leaders);

}  // namespace natgrad::server
