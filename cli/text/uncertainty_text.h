// The standard errors of a calibration, in words.
#pragma once

#include <optional>

#include "client/cpp/client.h"

namespace natgrad::cli {

// Unset if the best trial has no residuals. An error is noted on standard error and gives no
// answer either, as it must not keep the best point from the user.
std::optional<v1::Uncertainty> FetchUncertainty(const client::Session& session,
                                                const v1::Session& state);

void PrintUncertainty(const v1::Uncertainty& uncertainty);

}  // namespace natgrad::cli
