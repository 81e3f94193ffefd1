#pragma once

#include <span>

#include "absl/status/status.h"
#include "core/analysis/text/polynomial_tokens.h"

namespace natgrad {

// Refuses text that the grammar would accept but that was probably meant otherwise, such as x1x2,
// sin(x) or a title. Each error says how to write it if it was meant. The last token is the end.
absl::Status RefuseLikelyMistakes(std::span<const PolynomialToken> tokens);

}  // namespace natgrad
