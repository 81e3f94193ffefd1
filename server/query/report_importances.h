// Chooses the importances and contours that the HTML report of a session holds.
#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "natgrad/v1/front.pb.h"
#include "natgrad/v1/importance.pb.h"
#include "natgrad/v1/session.pb.h"

namespace natgrad::server {

using ImportanceCall =
    absl::FunctionRef<absl::StatusOr<v1::Importance>(const v1::GetImportanceRequest&)>;

// Returns each objective's importances with the contours of all pairs of its leading variables.
// They are about the first of `members` within the thresholds, as on the page, and else about the
// best trial. It makes at most two calls for each objective. What a failed call would have given is
// left out, so that a busy server still makes a report.
google::protobuf::RepeatedPtrField<v1::Importance> ReportedImportances(
    const v1::Session& session, const google::protobuf::RepeatedPtrField<v1::FrontMember>& members,
    ImportanceCall call);

}  // namespace natgrad::server
