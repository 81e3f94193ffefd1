natgrad_library(natgrad_client cpp)
target_link_libraries(natgrad_client
  PUBLIC natgrad_base natgrad_proto absl::time $<BUILD_INTERFACE:PkgConfig::RAPIDJSON>
  PRIVATE natgrad_grpc absl::random_random absl::str_format Threads::Threads)

natgrad_library(natgrad_table table)
target_link_libraries(natgrad_table PUBLIC natgrad_base PRIVATE PkgConfig::RE2)

find_package(tomlplusplus CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
natgrad_proto_library(natgrad_unsent ROOT ${PROJECT_SOURCE_DIR}
  MESSAGES client/worker/unsent.proto client/worker/scheduler/folder/record.proto)
target_link_libraries(natgrad_unsent PUBLIC natgrad_proto)
natgrad_library(natgrad_worker worker)
target_link_libraries(natgrad_worker
  PUBLIC natgrad_client natgrad_layout natgrad_table natgrad_unsent
  PRIVATE absl::str_format OpenSSL::Crypto PkgConfig::RE2 tomlplusplus::tomlplusplus
          Threads::Threads)
