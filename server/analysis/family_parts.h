// Computes the parts of an analysis that concern an exponential family, and converts them to the
// API's messages.
#pragma once

#include <span>

#include "absl/status/status.h"
#include "natgrad/v1/analysis.pb.h"
#include "server/analysis/family_request.h"

namespace natgrad::server {

// Returns sign * value, but never a negative zero.
inline double Signed(double sign, double value) { return sign * value + 0.0; }

// Adds the geometry, flows, critical points and facets that the request asks for. `minimized` holds
// the polynomial's value at every state, times `sign`, which is -1 when maximizing.
absl::Status AddFamilyParts(const v1::AnalyzeRequest& request, const FamilyRequest& asked,
                            std::span<const double> minimized, double sign,
                            v1::AnalyzeResponse& response);

}  // namespace natgrad::server
