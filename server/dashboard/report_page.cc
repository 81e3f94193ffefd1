#include "server/dashboard/report_page.h"

#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"
#include "server/dashboard/page_files.h"

namespace natgrad::server {
namespace {

// The policy lets the page load nothing from anywhere.
constexpr char kReportTemplate[] = R"html(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:;
  script-src 'unsafe-inline' data:; style-src 'unsafe-inline'">
<title>natgrad report</title>
<style>$0</style>
</head>
<body>
<noscript>This report needs JavaScript.</noscript>
<main id="app"></main>
<script type="application/json" id="report">$1</script>
<script>$2</script>
<script type="importmap">{"imports": {$3}}</script>
<script type="module">import "natgrad/report.js";</script>
</body>
</html>
)html";

// A module in a data URL has no folder, so it finds the others by name.
std::string ImportMapEntry(const std::string& name, const std::string& source) {
  const std::string moved = absl::StrReplaceAll(source, {{"from \"./", "from \"natgrad/"}});
  return absl::StrCat("\"natgrad/", name, R"(": "data:text/javascript;base64,)",
                      absl::Base64Escape(moved), "\"");
}

}  // namespace

std::string ReportPage(const std::string& json) {
  std::string styles;
  std::string charts;
  std::vector<std::string> modules;
  for (const PageFile& file : PageFiles()) {
    if (file.name == kChartLibrary) {
      charts = file.bytes;
    } else if (file.name.ends_with(".js")) {
      modules.push_back(ImportMapEntry(std::string(file.name), std::string(file.bytes)));
    } else if (file.name.ends_with(".css")) {
      // The common rules come first, as in index.html.
      styles.insert(file.name == "style.css" ? 0 : styles.size(), file.bytes);
    }
  }
  // No user's text can then end the script element.
  const std::string inert = absl::StrReplaceAll(json, {{"<", "\\u003c"}});
  return absl::Substitute(kReportTemplate, styles, inert, charts, absl::StrJoin(modules, ",\n"));
}

}  // namespace natgrad::server
