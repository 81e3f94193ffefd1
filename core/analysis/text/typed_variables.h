// The variables of a typed polynomial, and which of them are bits.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/analysis/text/polynomial_tokens.h"

namespace natgrad {

inline constexpr int kMaxTypedVariables = 10'000;

struct TypedVariable {
  bool operator==(const TypedVariable&) const = default;

  std::string name;
  bool bit = false;  // Whether its values are 0 and 1, instead of -1 and +1.
};

// Removes the "bits:" lines from the tokens, and returns the variables of what remains. They are
// in the order of their names, where x2 comes before x10.
absl::StatusOr<std::vector<TypedVariable>> ExtractVariables(std::vector<PolynomialToken>& tokens);

}  // namespace natgrad
