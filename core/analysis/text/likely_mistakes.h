// Catches mistakes in a typed polynomial that its grammar would let through.
#pragma once

#include <span>

#include "absl/status/status.h"
#include "core/analysis/text/polynomial_tokens.h"

namespace natgrad {

// Refuses text that the grammar would accept but that was probably meant otherwise, such as x1x2,
// sin(x) or a title. Each error says how to write the text if it was meant. The last token must be
// of the kind kEnd.
absl::Status RefuseLikelyMistakes(std::span<const PolynomialToken> tokens);

}  // namespace natgrad
