#pragma once

#include <optional>

#include "absl/status/statusor.h"
#include "core/boolean/exact/exponential_family.h"
#include "natgrad/v1/analysis.pb.h"
#include "server/analysis/polynomial_view.h"

namespace natgrad::server {

struct FamilyRequest {
  ExponentialFamily family;
  FamilyMember start;
};

// Checks all that the request says about a family, the limits of each part included. Nothing if it
// asks for no part that needs one.
absl::StatusOr<std::optional<FamilyRequest>> ReadFamilyRequest(const v1::AnalyzeRequest& request,
                                                               const NamedPolynomial& named);

}  // namespace natgrad::server
