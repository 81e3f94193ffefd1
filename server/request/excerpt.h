#pragma once

#include <string>
#include <string_view>

#include "absl/strings/escaping.h"

namespace natgrad::server {

// The start of a caller's text, fit for an error message whatever bytes it holds.
inline std::string Excerpt(std::string_view text) {
  constexpr size_t kMaxBytes = 300;
  return absl::CHexEscape(std::string(text.substr(0, kMaxBytes)));
}

}  // namespace natgrad::server
