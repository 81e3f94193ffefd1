// What the HTML report of a session shows.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "natgrad/v1/service.pb.h"
#include "server/store/store.h"

namespace natgrad::server {

inline constexpr int kMaxBestReported = 100;

struct ReportContents {
  // As server/dashboard/page/report.js reads it.
  std::string Json() const;

  google::protobuf::Timestamp time;
  v1::Overview overview;
  v1::Distribution distribution;
  std::optional<v1::AnalyzeResponse> analysis;
  std::optional<v1::Uncertainty> uncertainty;
  google::protobuf::RepeatedPtrField<v1::Trial> best;
  // Of a noisy session: for each of `best`, all results at its point.
  google::protobuf::RepeatedPtrField<v1::Estimate> estimates;
  google::protobuf::RepeatedPtrField<v1::Trial> failed;  // Newest first.
};

// The overview and the trials, which are all that the store has of it. `leaders` are the best
// points of a noisy session, whose single draws must not be ranked.
absl::StatusOr<ReportContents> ReadReportContents(StoreReader& store, const SessionRow& row,
                                                  std::span<const v1::Estimate> leaders);

}  // namespace natgrad::server
