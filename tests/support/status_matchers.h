#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <stdexcept>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "base/field_error.h"

namespace natgrad {

inline absl::Status StatusOf(const absl::Status& status) { return status; }

template <typename T>
absl::Status StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

// The value, or an exception that fails the test with the error's message.
template <typename T>
T Unwrap(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}

MATCHER(IsOk, "") {
  *result_listener << StatusOf(arg);
  return StatusOf(arg).ok();
}

MATCHER_P2(IsError, code, text, "") {
  const absl::Status status = StatusOf(arg);
  *result_listener << status;
  return status.code() == code && std::string(status.message()).find(text) != std::string::npos;
}

// An INVALID_ARGUMENT that names exactly `field`, with `cause` in its message.
MATCHER_P2(IsFieldError, field, cause, "") {
  const absl::Status status = StatusOf(arg);
  *result_listener << status;
  const auto violation = ViolationOf(status);
  return absl::IsInvalidArgument(status) && violation && violation->field == field &&
         violation->cause.find(cause) != std::string::npos;
}

}  // namespace natgrad
