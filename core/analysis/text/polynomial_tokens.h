// Splits the text of a polynomial into tokens.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace natgrad {

struct PolynomialToken {
  enum class Kind : uint8_t { kNumber, kName, kQuotedName, kSymbol, kEnd };

  bool Is(char symbol) const { return kind == Kind::kSymbol && text[0] == symbol; }
  bool named() const { return kind == Kind::kName || kind == Kind::kQuotedName; }

  // An error at this token, of the form "line 2, column 7: CAUSE".
  absl::Status Error(const std::string& cause) const;

  Kind kind = Kind::kEnd;
  std::string text;  // A name without its quotes; a symbol as one of + - * / ^ ( ) : ,
  double number = 0;
  // Whether a line end or a semicolon stands between it and the token before.
  bool starts_line = false;
  int line = 1;
  int column = 1;  // In characters.
};

// Returns the tokens, without comments and white space. The last one is of the kind kEnd.
absl::StatusOr<std::vector<PolynomialToken>> TokenizePolynomial(std::string_view text);

}  // namespace natgrad
