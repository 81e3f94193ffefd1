natgrad_library(natgrad_client cpp)
target_link_libraries(natgrad_client
  PUBLIC natgrad_base natgrad_proto absl::time
  PRIVATE natgrad_grpc absl::random_random absl::str_format Threads::Threads)

natgrad_library(natgrad_table table)
target_link_libraries(natgrad_table PUBLIC natgrad_base PRIVATE PkgConfig::RE2)

pkg_check_modules(TOML REQUIRED IMPORTED_TARGET tomlplusplus)
natgrad_library(natgrad_worker worker)
target_link_libraries(natgrad_worker
  PUBLIC natgrad_client natgrad_table
  PRIVATE absl::str_format PkgConfig::RE2 PkgConfig::TOML Threads::Threads)
