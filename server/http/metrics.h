#pragma once

#include <string>

#include "server/access/pass.h"

namespace natgrad::server {

// In Prometheus's text form: those of the pass's project or, for the operator, of all projects and
// of the process.
std::string MetricsText(Projects& projects, const Pass& pass);

}  // namespace natgrad::server
