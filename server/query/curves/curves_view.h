// Answers GetCurves from the store.
#pragma once

#include "absl/status/statusor.h"
#include "natgrad/v1/curves.pb.h"
#include "server/store/store.h"

namespace natgrad::server {

// The request's session id is not read. Errors name fields within the request.
absl::StatusOr<v1::Curves> ReadCurves(StoreReader& store, const SessionRow& row,
                                      const v1::GetCurvesRequest& request);

}  // namespace natgrad::server
