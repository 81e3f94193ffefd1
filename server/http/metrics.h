// Serves /metrics.
#pragma once

#include <string>

#include "server/access/caller.h"

namespace natgrad::server {

// Returns metrics in Prometheus's text format. The operator gets those of all projects and of the
// process, and any other caller those of its own project.
std::string MetricsText(Projects& projects, const Caller& caller);

}  // namespace natgrad::server
