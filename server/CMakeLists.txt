pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)
pkg_check_modules(LIBPQ REQUIRED IMPORTED_TARGET libpq)

natgrad_library(natgrad_log log)
target_link_libraries(natgrad_log PRIVATE absl::time PkgConfig::RAPIDJSON PkgConfig::RE2
  protobuf::libprotobuf spdlog::spdlog)

natgrad_library(natgrad_store store)
target_link_libraries(natgrad_store
  PUBLIC natgrad_base Threads::Threads
  PRIVATE PkgConfig::SQLITE PkgConfig::LIBPQ PkgConfig::RAPIDJSON spdlog::spdlog absl::flat_hash_map)

natgrad_proto_library(natgrad_records_proto ROOT ${PROJECT_SOURCE_DIR}
  MESSAGES server/records/records.proto)
target_link_libraries(natgrad_records_proto PUBLIC natgrad_proto)

find_package(ZLIB REQUIRED)
natgrad_proto_library(natgrad_parts ROOT ${PROJECT_SOURCE_DIR} MESSAGES server/backup/parts.proto)
natgrad_library(natgrad_backup backup)
target_link_libraries(natgrad_backup
  PUBLIC natgrad_parts natgrad_store
  PRIVATE absl::random_random ZLIB::ZLIB)

natgrad_library(natgrad_analysis analysis)
target_link_libraries(natgrad_analysis PUBLIC natgrad_core natgrad_proto)

natgrad_library(natgrad_json json)
target_link_libraries(natgrad_json PUBLIC natgrad_base natgrad_proto)

add_subdirectory(dashboard)

# The service without its transports, in layers. Each target sees only the headers of those it links:
#   spec <- records <- session <- service
#           records <- query   <- service
natgrad_library(natgrad_spec spec)
target_link_libraries(natgrad_spec PUBLIC natgrad_core natgrad_layout absl::time)

natgrad_library(natgrad_records records)
target_link_libraries(natgrad_records
  PUBLIC natgrad_records_proto natgrad_spec natgrad_store
  PRIVATE PkgConfig::RE2)

natgrad_library(natgrad_session session)
target_link_libraries(natgrad_session
  PUBLIC natgrad_analysis natgrad_records
  PRIVATE spdlog::spdlog)

natgrad_library(natgrad_query query)
target_link_libraries(natgrad_query
  PUBLIC natgrad_records
  PRIVATE natgrad_json absl::random_random PkgConfig::RE2)

natgrad_library(natgrad_importance importance)
target_link_libraries(natgrad_importance PUBLIC natgrad_query)

natgrad_library(natgrad_service service)
target_link_libraries(natgrad_service
  PUBLIC natgrad_importance natgrad_log natgrad_query natgrad_session
  PRIVATE natgrad_dashboard absl::random_random spdlog::spdlog)

natgrad_library(natgrad_exports export)
target_link_libraries(natgrad_exports
  PUBLIC natgrad_query
  PRIVATE natgrad_json PkgConfig::RAPIDJSON PkgConfig::RE2)

find_package(OpenSSL REQUIRED)
natgrad_library(natgrad_access access)
target_link_libraries(natgrad_access
  PUBLIC natgrad_backup natgrad_exports natgrad_service absl::flat_hash_map
  PRIVATE OpenSSL::SSL PkgConfig::RE2 spdlog::spdlog)

natgrad_library(natgrad_net net)
target_link_libraries(natgrad_net PUBLIC natgrad_base Threads::Threads PRIVATE spdlog::spdlog)

natgrad_library(natgrad_request request)
target_link_libraries(natgrad_request
  PUBLIC natgrad_base natgrad_proto
  PRIVATE natgrad_spec absl::flat_hash_map absl::flat_hash_set PkgConfig::RAPIDJSON PkgConfig::RE2
          ZLIB::ZLIB)

natgrad_library(natgrad_rpc rpc)
target_link_libraries(natgrad_rpc
  PUBLIC natgrad_access natgrad_request
  PRIVATE natgrad_grpc natgrad_health natgrad_net gRPC::grpc++_reflection absl::synchronization
          spdlog::spdlog)

pkg_check_modules(PROMETHEUS REQUIRED IMPORTED_TARGET prometheus-cpp-core)
find_package(Boost CONFIG REQUIRED)
natgrad_library(natgrad_http http)
target_link_libraries(natgrad_http
  PUBLIC natgrad_access natgrad_json natgrad_request
  PRIVATE natgrad_dashboard natgrad_net absl::str_format Boost::headers OpenSSL::SSL
          PkgConfig::PROMETHEUS PkgConfig::RE2 spdlog::spdlog)

add_library(natgrad_server STATIC server.cc)
natgrad_expose(natgrad_server ${CMAKE_CURRENT_SOURCE_DIR})
natgrad_warnings(natgrad_server)
target_link_libraries(natgrad_server
  PUBLIC natgrad_base natgrad_log spdlog::spdlog
  PRIVATE natgrad_rpc natgrad_http PkgConfig::RE2)
