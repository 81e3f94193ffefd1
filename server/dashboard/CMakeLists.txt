find_file(CHART_JS chart.min.js PATH_SUFFIXES share/javascript/chart.js)
if(NOT CHART_JS)
  natgrad_npm_package(charts chart.js 3.9.1
    111e0751796f087a51e94dfed910ccfb1278fd30e584a6e48514dba9ae7e72c6)
  set(CHART_JS ${charts}/dist/chart.min.js)
endif()
file(GLOB_RECURSE page_files CONFIGURE_DEPENDS page/*.css page/*.html page/*.js page/*.svg)

set(embedded ${PROJECT_BINARY_DIR}/generated/page_files.cc)
add_custom_command(
  OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/page "-DFILES=${page_files}"
          -DCHART_JS=${CHART_JS} -DOUTPUT=${embedded}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake ${page_files} ${CHART_JS}
  VERBATIM)

natgrad_library(natgrad_dashboard .)
target_sources(natgrad_dashboard PRIVATE ${embedded})
target_link_libraries(natgrad_dashboard PRIVATE absl::strings PkgConfig::RAPIDJSON)
