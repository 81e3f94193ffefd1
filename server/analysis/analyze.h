// The call Analyze, once its subject is known. It needs no lock, and may take seconds.
#pragma once

#include <optional>

#include "absl/status/statusor.h"
#include "natgrad/v1/analysis.pb.h"
#include "server/analysis/polynomial_view.h"

namespace natgrad::server {

struct AnalysisSubject {
  NamedPolynomial named;  // In the user's own sign.
  bool maximize = false;
  std::optional<SpinVector> best;  // A session's best point.
};

// From the request's text and direction.
absl::StatusOr<AnalysisSubject> TypedSubject(const v1::AnalyzeRequest& request);

// Leaves the response's subject, and the trial of its gap, to the caller.
absl::StatusOr<v1::AnalyzeResponse> AnalyzeSubject(const AnalysisSubject& subject,
                                                   const v1::AnalyzeRequest& request);

}  // namespace natgrad::server
