// The standard errors of a calibration, in words.
#pragma once

#include <optional>

#include "client/cpp/client.h"

namespace natgrad::cli {

// Asks the server for the standard errors. Unset if the best trial has no residuals, or if the call
// fails. A failure is only noted on standard error, so that the user still sees the best point.
std::optional<v1::Uncertainty> FetchUncertainty(const client::Session& session,
                                                const v1::Session& state);

void PrintUncertainty(const v1::Uncertainty& uncertainty);

}  // namespace natgrad::cli
