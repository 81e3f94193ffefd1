// The files in page/, and Chart.js, as the build has embedded them.
#pragma once

#include <span>
#include <string_view>

namespace natgrad::server {

// One file of the dashboard. Its bytes last as long as the program.
struct PageFile {
  std::string_view name;  // Its path within page/, such as "common/dom.js".
  std::string_view bytes;
};

inline constexpr std::string_view kChartLibrary = "chart.min.js";

std::span<const PageFile> PageFiles();

}  // namespace natgrad::server
