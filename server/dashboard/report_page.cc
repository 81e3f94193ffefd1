#include "server/dashboard/report_page.h"

#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"
#include "server/dashboard/page_files.h"

namespace natgrad::server {
namespace {

// The content security policy keeps the page from loading anything over the network.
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
<script type="importmap">$3</script>
<script type="module">import "natgrad/report.js";</script>
</body>
</html>
)html";

// The import map, which holds each of the page's modules as a data URL. Such a module has no
// folder, so its relative imports are rewritten to names in this map.
std::string ImportMap() {
  rapidjson::StringBuffer json;
  rapidjson::Writer<rapidjson::StringBuffer> writer(json);
  writer.StartObject();
  writer.Key("imports");
  writer.StartObject();
  for (const PageFile& file : PageFiles()) {
    if (file.name == kChartLibrary || !file.name.ends_with(".js")) continue;
    // Folders are one level deep, so "../" is always the top.
    const std::string folder(file.name.substr(0, file.name.find('/') + 1));
    const std::string source = absl::StrReplaceAll(
        std::string(file.bytes),
        {{"from \"./", "from \"natgrad/" + folder}, {"from \"../", "from \"natgrad/"}});
    writer.Key(absl::StrCat("natgrad/", std::string(file.name)).c_str());
    writer.String(absl::StrCat("data:text/javascript;base64,", absl::Base64Escape(source)).c_str());
  }
  writer.EndObject();
  writer.EndObject();
  return json.GetString();
}

}  // namespace

std::string ReportPage(const std::string& json) {
  std::string styles;
  std::string charts;
  for (const PageFile& file : PageFiles()) {
    if (file.name == kChartLibrary) {
      charts = file.bytes;
    } else if (file.name.ends_with(".css")) {
      // The common rules come first, as in index.html.
      styles.insert(file.name == "common/style.css" ? 0 : styles.size(), file.bytes);
    }
  }
  // With "<" escaped, no text of the user's can end the script element.
  const std::string inert = absl::StrReplaceAll(json, {{"<", "\\u003c"}});
  return absl::Substitute(kReportTemplate, styles, inert, charts, ImportMap());
}

}  // namespace natgrad::server
