// Computes the answer to Analyze for a polynomial of two-valued variables, which the user typed or
// a session fitted. It needs no lock, and may take seconds.
#pragma once

#include <optional>

#include "absl/status/statusor.h"
#include "natgrad/v1/analysis.pb.h"
#include "server/analysis/polynomial_view.h"

namespace natgrad::server {

// The polynomial to analyze.
struct AnalysisSubject {
  NamedPolynomial named;  // As the user sees it: not negated for maximization.
  bool maximize = false;
  std::optional<SpinVector> best;  // Set if the subject is a session with a best point.
};

// Returns the subject that the request gives as the text of a polynomial and a direction.
absl::StatusOr<AnalysisSubject> TypedSubject(const v1::AnalyzeRequest& request);

// Computes every part that `request` asks for. The caller fills in the response's description of
// the subject, and the trial that the gap refers to.
absl::StatusOr<v1::AnalyzeResponse> AnalyzeSubject(const AnalysisSubject& subject,
                                                   const v1::AnalyzeRequest& request);

}  // namespace natgrad::server
