// Reads the trials that an analysis of importance is based on.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "core/importance/importance.h"
#include "natgrad/v1/session.pb.h"
#include "server/importance/session_analysis.h"
#include "server/spec/space_codec.h"
#include "server/store/store.h"

namespace natgrad::server {

// Returns `trial`, which has a value, and then the session's other completed and failed trials or,
// if they are many, a sample of limited size. If none of them has `metric`, the error names the
// field "metric".
absl::StatusOr<AnalyzedTrials> ReadAnalyzedTrials(StoreReader& store, const SessionRow& row,
                                                  const v1::Spec& spec, const SpaceCodec& codec,
                                                  const v1::Trial& trial,
                                                  const std::string& metric);

// The limits on a completed trial's metrics and told constraints, without values.
std::vector<importance::LimitedMetric> LimitedMetricsOf(const v1::Spec& spec,
                                                        const v1::Trial& trial);

}  // namespace natgrad::server
