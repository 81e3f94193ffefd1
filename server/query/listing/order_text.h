// The syntax of an order: a field, which "asc" or "desc" may follow.
#pragma once

#include <string>

#include "absl/status/statusor.h"

namespace natgrad::server {

struct OrderText {
  // Errors name the field "order_by".
  static absl::StatusOr<OrderText> Parse(const std::string& text);

  std::string field;  // "id" if the text names none.
  bool descending = false;
};

}  // namespace natgrad::server
