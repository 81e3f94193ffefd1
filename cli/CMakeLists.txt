find_package(CLI11 CONFIG REQUIRED)

# A library, so that the fuzzers can reach its parsers.
natgrad_library(natgrad_commands .)
target_link_libraries(natgrad_commands PUBLIC natgrad_backup natgrad_exports natgrad_json
  natgrad_net natgrad_server natgrad_session natgrad_worker natgrad_table natgrad_grpc natgrad_health
  absl::flat_hash_map absl::str_format PkgConfig::RE2 spdlog::spdlog)

# The executable's own two files are no part of the library.
get_target_property(commands natgrad_commands SOURCES)
list(FILTER commands EXCLUDE REGEX "/cli/(main|cpu_affinity).cc$")
set_target_properties(natgrad_commands PROPERTIES SOURCES "${commands}")

# Parsing arguments needs no speed, and CLI11 compiles faster at -O1. At -O0, its slow copies of
# std::string's functions would be linked in for the whole process.
add_executable(natgrad main.cc cpu_affinity.cc)
natgrad_warnings(natgrad)
target_compile_options(natgrad PRIVATE -O1)
target_compile_definitions(natgrad PRIVATE NATGRAD_VERSION="${PROJECT_VERSION}")
target_link_libraries(natgrad PRIVATE natgrad_commands CLI11::CLI11)
