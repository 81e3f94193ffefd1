// Serves the dashboard's files, which are embedded in the binary.
#pragma once

#include <optional>
#include <string>

#include "server/http/message.h"

namespace natgrad::server {

// Returns the dashboard's file at `path`, which is / or /assets/NAME, or nullopt if there is none.
// The files hold no data, so they need no token.
std::optional<HttpResponse> PageAt(const std::string& path);

}  // namespace natgrad::server
