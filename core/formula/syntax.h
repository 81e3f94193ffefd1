// The syntax tree of a formula, as muparser finds it.
#pragma once

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/formula/tokens.h"

namespace natgrad::formula {

// A literal, a name, an operator with its operands, or a bracket with what it holds.
struct Phrase {
  Token token;
  // Indices of earlier phrases.
  std::vector<int> operands;
  // The offsets of the whole phrase in the text.
  int begin = 0;
  int end = 0;
};

// Each phrase follows its operands, so the last one is the whole formula. They point into `text`.
absl::StatusOr<std::vector<Phrase>> ParsePhrases(std::string_view text);

bool IsComparison(const Token& token);

}  // namespace natgrad::formula
