// Splits a formula's text into tokens, which remember where they stand in it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/formula/option_label.h"

namespace natgrad::formula {

struct Token {
  enum class Kind : uint8_t {
    kLiteral,
    kName,
    kOperator,
    kComma,
    // These four open a bracket: `(`, `[`, `name(` and `name[`.
    kGroup,
    kList,
    kCall,
    kSubscript,
    kClose,
  };

  Kind kind = Kind::kLiteral;
  // The name without its backticks, the operator, or the word of a constant such as `pi`.
  std::string_view word = {};
  OptionLabel literal = {};
  // Offsets of bytes in the text.
  int begin = 0;
  int end = 0;
};

// The tokens point into `text`. Their brackets match.
absl::StatusOr<std::vector<Token>> Tokenize(std::string_view text);

// An error at a byte of `text`. Its message counts characters, from 1.
absl::Status ErrorAt(std::string_view text, int offset, std::string_view cause);

// A part of a formula in quotes, for a message. A long one is cut short.
std::string Quoted(std::string_view part);

}  // namespace natgrad::formula
