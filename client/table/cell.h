// The text of one cell, or of one flag.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"

namespace natgrad::table {

enum class DecimalMark : uint8_t { kPoint, kPointOrComma };

// Also takes NaN, infinities and Fortran's 1.5D+03. The error is a bare cause.
absl::StatusOr<double> ParseNumber(const std::string& cell, DecimalMark mark = DecimalMark::kPoint);

// In quotes and cut short, for a message.
std::string Quoted(const std::string& cell);

}  // namespace natgrad::table
