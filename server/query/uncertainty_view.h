// Serves GetUncertainty from the store alone, so it takes no session's lock.
#pragma once

#include "absl/status/statusor.h"
#include "natgrad/v1/uncertainty.pb.h"
#include "server/store/store.h"

namespace natgrad::server {

// Estimates the standard errors and correlations of the best fit from the residuals of nearby
// trials, or says why it cannot. Time and memory do not grow with the number of trials.
absl::StatusOr<v1::Uncertainty> ReadUncertainty(StoreReader& store, const SessionRow& row);

}  // namespace natgrad::server
