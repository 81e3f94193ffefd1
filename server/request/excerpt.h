#pragma once

#include <string>
#include <string_view>

#include "absl/strings/escaping.h"

namespace natgrad::server {

// Returns the start of a caller's text with unprintable bytes escaped, for quoting in an error.
inline std::string Excerpt(std::string_view text) {
  constexpr size_t kMaxBytes = 300;
  return absl::CHexEscape(std::string(text.substr(0, kMaxBytes)));
}

}  // namespace natgrad::server
