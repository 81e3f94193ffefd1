find_file(CHART_JS chart.min.js PATH_SUFFIXES share/javascript/chart.js REQUIRED)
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
target_link_libraries(natgrad_dashboard PRIVATE absl::strings)
