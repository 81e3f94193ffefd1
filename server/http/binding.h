// Fills the fields of a request from the text in a URL.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "google/protobuf/message.h"

namespace natgrad::server {

// `path` is a field's name, in snake or camel case, or names with dots between. A field that the
// body has already set must keep its value.
absl::Status BindField(const std::string& path, const std::string& text,
                       google::protobuf::Message& request);

}  // namespace natgrad::server
