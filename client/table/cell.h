// Interprets a short piece of text, such as a table's cell, a flag's value or a word of a
// simulator's output, as a number or as a missing value.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace natgrad::table {

// The next two are RE2 patterns, to be compiled with RE2::Latin1 so that they match bytes.

// NaN and the infinities, as C libraries, Fortran compilers and Microsoft's runtime print them.
inline constexpr char kNotFinitePattern[] =
    R"([-+]?(?:(?i:[qs]?nan[qs]?|inf(?:inity)?)\b|1\.#[A-Z]\w*|\xe2\x88\x9e))";
// What languages and spreadsheets write where there is no value.
inline constexpr char kNoValuePattern[] =
    R"((?:NA(?:_real_|_integer_)?|#[A-Z][A-Z/0]+[!?]|#?(?i:n/a)|Indeterminate|)"
    R"((?i:none|null|nil|nothing|missing|masked|undef(?:ined)?)))";

// Reads a number with a decimal point. It also takes NaN and the infinities, Fortran's 1.5D+03,
// 1.5+103 and 1.5E 03, the np.float64(1.5) and tensor(1.5) of Python, and thousands that are marked
// by an apostrophe or a typographic space. An error gives the cause but names no place.
absl::StatusOr<double> ParseNumber(absl::string_view text);

// Whether the text is empty, a word such as NA or None, or the stars of a field that overflowed.
bool IsNoValue(absl::string_view text);

// Whether `saved` is `exact` as a spreadsheet may save it, with 6 significant digits or more.
bool IsRoundingOf(double saved, double exact);

// The text in quotes, and cut short if it is long, for use in an error message.
std::string Quoted(absl::string_view text);

}  // namespace natgrad::table
