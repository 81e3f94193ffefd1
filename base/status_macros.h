// Macros that return early from a function when an absl::Status or absl::StatusOr holds an error.
// The Abseil that this project builds with has none.
#pragma once

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#define NATGRAD_RETURN_IF_ERROR(expression) \
  NATGRAD_RETURN_IF_ERROR_AS(NATGRAD_JOIN(natgrad_status_, __COUNTER__), expression)

// NATGRAD_ASSIGN_OR_RETURN(const Space space, Space::Create(parameters));
#define NATGRAD_ASSIGN_OR_RETURN(declaration, expression) \
  NATGRAD_ASSIGN_OR_RETURN_AS(NATGRAD_JOIN(natgrad_result_, __COUNTER__), declaration, expression)

// NOLINTBEGIN(bugprone-macro-parentheses): a declaration cannot stand in parentheses.
#define NATGRAD_RETURN_IF_ERROR_AS(status, expression)                   \
  do {                                                                   \
    if (absl::Status status = (expression); !status.ok()) return status; \
  } while (false)

#define NATGRAD_ASSIGN_OR_RETURN_AS(result, declaration, expression) \
  auto result = (expression);                                        \
  if (!result.ok()) return std::move(result).status();               \
  declaration = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)

#define NATGRAD_JOIN(left, right) NATGRAD_JOIN_EXPANDED(left, right)
#define NATGRAD_JOIN_EXPANDED(left, right) left##right
