// Takes apart the path of the field that an error names, such as "results[2].metrics". Not a public
// header.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace natgrad::client {

// An error in one element of a repeated field.
struct ElementError {
  int index = 0;
  // The error with its path starting inside the element: "metrics" for "results[2].metrics".
  absl::Status status;
};

// Unset unless `status` names an element of the repeated field `list`, or a field inside one.
std::optional<ElementError> ErrorInList(const absl::Status& status, std::string_view list);

// The path and the paths of the fields that contain it, longest first: "a[2].b", "a[2]" and "a".
std::vector<std::string> EnclosingFields(const std::string& path);

}  // namespace natgrad::client
