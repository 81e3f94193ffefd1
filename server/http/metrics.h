#pragma once

#include <string>

#include "server/access/caller.h"

namespace natgrad::server {

// In Prometheus's text form: those of the caller's project or, for the operator, of all projects
// and of the process.
std::string MetricsText(Projects& projects, const Caller& caller);

}  // namespace natgrad::server
