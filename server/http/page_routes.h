#pragma once

#include <optional>
#include <string>

#include "server/http/message.h"

namespace natgrad::server {

// The dashboard's file at this path, which is / or /assets/NAME. The files hold no data, so they
// need no token.
std::optional<HttpResponse> PageAt(const std::string& path);

}  // namespace natgrad::server
