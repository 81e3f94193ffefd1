#pragma once

#include <httplib.h>

namespace natgrad::server {

// Serves the dashboard at / and /assets/NAME. Its files hold no data, so they need no token.
void AddPageRoutes(httplib::Server& server);

}  // namespace natgrad::server
