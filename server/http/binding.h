// Fills the fields of a request from the text in a URL.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "google/protobuf/message.h"

namespace natgrad::server {

// Decodes percent escapes. A percent sign that does not begin an escape is kept.
std::string PercentDecoded(std::string_view text);

// Returns the decoded names and values of a URL's query.
std::vector<std::pair<std::string, std::string>> QueryOf(const std::string& target);

// Sets the field at `path` from `text`. The path is a field's name in snake or camel case, or
// several names joined by dots. It is an error to change a string that the body has already set.
absl::Status BindField(const std::string& path, const std::string& text,
                       google::protobuf::Message& request);

}  // namespace natgrad::server
