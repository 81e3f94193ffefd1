// Reads and checks what an Analyze request says about an exponential family.
#pragma once

#include <optional>

#include "absl/status/statusor.h"
#include "core/boolean/exact/exponential_family.h"
#include "natgrad/v1/analysis.pb.h"
#include "server/analysis/polynomial_view.h"

namespace natgrad::server {

// The requested family, and the member at which the geometry is computed and the flows start.
struct FamilyRequest {
  ExponentialFamily family;
  FamilyMember start;
};

// Checks the request's family and start, and the size limits of each requested part. Returns
// nullopt if no requested part needs a family.
absl::StatusOr<std::optional<FamilyRequest>> ReadFamilyRequest(const v1::AnalyzeRequest& request,
                                                               const NamedPolynomial& named);

}  // namespace natgrad::server
