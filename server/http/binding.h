// Fills the fields of a request from the text in a URL.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "google/protobuf/message.h"

namespace natgrad::server {

// Undoes percent escapes. A percent sign that begins none stands for itself.
std::string PercentDecoded(std::string_view text);

// The names and values after the question mark of a URL, decoded.
std::vector<std::pair<std::string, std::string>> QueryOf(const std::string& target);

// `path` is a field's name, in snake or camel case, or names with dots between. A field that the
// body has already set must keep its value.
absl::Status BindField(const std::string& path, const std::string& text,
                       google::protobuf::Message& request);

}  // namespace natgrad::server
