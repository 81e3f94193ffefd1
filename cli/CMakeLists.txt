find_package(CLI11 CONFIG REQUIRED)

add_executable(natgrad)
natgrad_sources(natgrad ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(natgrad PRIVATE
  natgrad_server natgrad_session natgrad_worker natgrad_table natgrad_grpc natgrad_health
  absl::flat_hash_map absl::str_format CLI11::CLI11 PkgConfig::RE2 spdlog::spdlog)
# Parsing arguments needs no speed, and CLI11 compiles several times faster unoptimized.
file(GLOB flags CONFIGURE_DEPENDS flags/*.cc)
set_source_files_properties(${flags} PROPERTIES COMPILE_OPTIONS -O0)
target_compile_definitions(natgrad PRIVATE NATGRAD_VERSION="${PROJECT_VERSION}")
