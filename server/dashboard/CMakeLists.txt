find_file(CHART_JS chart.min.js PATH_SUFFIXES share/javascript/chart.js)
if(NOT CHART_JS)
  natgrad_npm_package(charts chart.js 3.9.1
    111e0751796f087a51e94dfed910ccfb1278fd30e584a6e48514dba9ae7e72c6)
  set(CHART_JS ${charts}/dist/chart.min.js)
endif()
file(GLOB page_files CONFIGURE_DEPENDS page/*.css page/*.html page/*.js page/*.svg)
list(APPEND page_files ${CHART_JS})

set(embedded ${PROJECT_BINARY_DIR}/generated/page_files.cc)
add_custom_command(
  OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} "-DFILES=${page_files}" -DOUTPUT=${embedded}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake ${page_files}
  VERBATIM)

natgrad_library(natgrad_dashboard .)
target_sources(natgrad_dashboard PRIVATE ${embedded})
target_link_libraries(natgrad_dashboard PRIVATE absl::strings PkgConfig::RAPIDJSON)
