#include "cli/exit_code.h"

#include <string>

#include "absl/strings/cord.h"

namespace natgrad::cli {
namespace {

constexpr char kPayload[] = "natgrad/exit-code";

}  // namespace

absl::Status ExitWith(int code, absl::string_view message) {
  absl::Status status = absl::UnknownError(message);
  // The Cord is made from a view because Clang and GCC mangle the name of its constructor from a
  // string differently, so that a Clang build could not link Debian's Abseil.
  status.SetPayload(kPayload, absl::Cord(absl::string_view(std::to_string(code))));
  return status;
}

absl::Status AsStoreError(const absl::Status& status) {
  const bool misleading = absl::IsUnavailable(status) || absl::IsNotFound(status);
  return misleading ? ExitWith(kOtherError, status.message()) : status;
}

int ExitCodeOf(const absl::Status& status) {
  if (const auto code = status.GetPayload(kPayload)) return std::stoi(std::string(*code));
  switch (status.code()) {
    case absl::StatusCode::kOk:
      return 0;
    case absl::StatusCode::kInvalidArgument:
    case absl::StatusCode::kAlreadyExists:
      return kBadInput;
    case absl::StatusCode::kUnavailable:
      return kNoServer;
    case absl::StatusCode::kNotFound:
      return kNoSession;
    case absl::StatusCode::kUnauthenticated:
    case absl::StatusCode::kPermissionDenied:
      return kNotAllowed;
    default:
      return kOtherError;
  }
}

}  // namespace natgrad::cli
