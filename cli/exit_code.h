#pragma once

#include "absl/status/status.h"

namespace natgrad::cli {

inline constexpr int kOtherError = 1;
inline constexpr int kBadInput = 2;
inline constexpr int kNoServer = 3;
inline constexpr int kNoSession = 4;
inline constexpr int kNothingFeasible = 5;
inline constexpr int kStopped = 6;
inline constexpr int kNoTrialYet = 7;
inline constexpr int kNotAllowed = 8;
// Plus the signal's number, as in a shell.
inline constexpr int kSignalled = 128;

// An error that ends the program with `code`.
absl::Status ExitWith(int code, absl::string_view message);

// For what a store says: it speaks of no server and no session, so it gets neither's code.
absl::Status OfStore(const absl::Status& status);

int ExitCodeOf(const absl::Status& status);

}  // namespace natgrad::cli
