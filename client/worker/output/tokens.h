// Splits a line of a simulator's output into numbers, words and marks.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/strings/string_view.h"

namespace natgrad::worker {

struct Token {
  enum class Kind : uint8_t {
    // Includes any suffix or separator that could change the number's meaning, so that "3.3k",
    // "1,5" and "12:30" are refused whole.
    kNumber,
    kWord,       // Or a path, with any digits in it.
    kSeparator,  // The "=" or ":" behind a label, with the label's closing quote.
    kStars,
    kEmptyList,  // "[]", or R's "numeric(0)".
    kDashes,     // Or question marks.
    kFieldEnd,   // A comma, a semicolon, a bar or a closing bracket.
    kOther,
  };

  Kind kind;
  absl::string_view text;
  bool follows_space = false;
};

// Splits a line into tokens. Leaves out quotes, dots, and digits that are not a value: a log's time
// stamp, the power of a unit, an uncertainty, an index, and what array libraries print beside a
// value.
std::vector<Token> Tokenize(absl::string_view line);

}  // namespace natgrad::worker
