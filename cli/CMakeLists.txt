find_package(CLI11 CONFIG REQUIRED)

# A library, so that the fuzzers can reach its parsers.
natgrad_library(natgrad_commands .)
target_link_libraries(natgrad_commands PUBLIC natgrad_backup natgrad_json
  natgrad_net natgrad_server natgrad_session natgrad_worker natgrad_table natgrad_grpc natgrad_health
  absl::flat_hash_map absl::str_format PkgConfig::RE2 spdlog::spdlog)

# Parsing arguments needs no speed, and CLI11 compiles faster at -O1. At -O0, its slow copies of
# std::string's functions would be linked in for the whole process. That takes a target of its own,
# as a file with its own options would leave its folder's translation unit.
get_target_property(commands natgrad_commands SOURCES)
list(FILTER commands EXCLUDE REGEX "/cli/(flags/[^/]*|main.cc)$")
set_target_properties(natgrad_commands PROPERTIES SOURCES "${commands}")
add_library(natgrad_flags OBJECT)
natgrad_sources(natgrad_flags ${CMAKE_CURRENT_SOURCE_DIR}/flags)
target_include_directories(natgrad_flags PRIVATE ${PROJECT_BINARY_DIR}/include/natgrad_commands
  ${PROJECT_BINARY_DIR}/include/natgrad_access ${PROJECT_BINARY_DIR}/include/natgrad_client)
target_compile_options(natgrad_flags PRIVATE -O1)
target_compile_definitions(natgrad_flags PRIVATE NATGRAD_VERSION="${PROJECT_VERSION}")
target_link_libraries(natgrad_flags PRIVATE absl::status CLI11::CLI11)

add_executable(natgrad main.cc)
target_link_libraries(natgrad PRIVATE natgrad_flags natgrad_commands)
