// Builds a session's report: a single HTML file that needs no server.
#pragma once

#include <string>

namespace natgrad::server {

// One HTML document that holds the dashboard's code and the JSON that page/report.js shows.
std::string ReportPage(const std::string& json);

}  // namespace natgrad::server
