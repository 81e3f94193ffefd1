// Recognizes numbers that lost digits on their way through a file or a spreadsheet.
#pragma once

namespace natgrad::server {

// How far a number that was read from a file may lie from the one that was written there, judging
// by its digits. Zero, NaN and the infinities are exact.
double RoundingAllowance(double read);

// Whether the number has more digits than a person would type.
bool LooksComputed(double number);

// Whether `read` may be `written` with digits dropped. NaN is a copy of NaN.
bool MayBeCopyOf(double read, double written);

}  // namespace natgrad::server
