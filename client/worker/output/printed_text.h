// Text helpers that all readers of a simulator's output share.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "client/worker/process/files.h"

namespace re2 {
class RE2;
}  // namespace re2

namespace natgrad::worker {

// Whether `regex` matches the whole of `text`.
bool Matches(absl::string_view text, const re2::RE2& regex);

// The text as a terminal would show it: without colours and a byte order mark, with "\n" for every
// kind of line end, and with "-" for the minus sign. A first line that was cut is left out, since
// it could begin inside a number.
std::string PrintedText(const Tail& output);

// Refuses UTF-16, in which each digit would be a number of its own.
absl::Status RefuseUtf16(const Tail& output);

// Parses a number. Text that stands for no value, such as "None", gives NaN.
absl::StatusOr<double> PrintedNumber(absl::string_view text);

// A NOT_FOUND error with the cause. If the output was cut, it also says how much was searched.
absl::Status NotPrinted(const std::string& cause, const Tail& output);

}  // namespace natgrad::worker
