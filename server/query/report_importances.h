// Chooses the importances and contours that the HTML report of a session holds.
#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "natgrad/v1/importance.pb.h"
#include "natgrad/v1/session.pb.h"

namespace natgrad::server {

using ImportanceCall =
    absl::FunctionRef<absl::StatusOr<v1::Importance>(const v1::GetImportanceRequest&)>;

// Returns each objective's importances at the best trial, with the contours of all pairs of its
// leading variables. It makes at most two calls for each objective. What a failed call would have
// given is left out, so that a busy server still makes a report.
google::protobuf::RepeatedPtrField<v1::Importance> ReportedImportances(const v1::Session& session,
                                                                       ImportanceCall call);

}  // namespace natgrad::server
