// The exit codes of `natgrad`, and how a command's status is mapped to one of them.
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
// The answer of `should-stop` for a trial that runs on. It is no error, so no message is printed.
inline constexpr int kContinue = 9;
// A command that a signal ended exits with this plus the signal's number, as shells report it.
inline constexpr int kSignalled = 128;

// An error that ends the program with `code`.
absl::Status ExitWith(int code, absl::string_view message);

// Adapts an error that comes straight from a store. Its UNAVAILABLE and NOT_FOUND do not mean "no
// server" and "no such session", so they exit with kOtherError.
absl::Status AsStoreError(const absl::Status& status);

// The code given to ExitWith, or else the one that stands for the status code.
int ExitCodeOf(const absl::Status& status);

}  // namespace natgrad::cli
