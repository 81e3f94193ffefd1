# The optimizers behind a C interface, for the benchmarks in Python. Nothing else links it.
add_library(natgrad_bench MODULE bridge.cc)
natgrad_warnings(natgrad_bench)
target_link_libraries(natgrad_bench PRIVATE natgrad_core)
# Calls within the library are direct, as they are in the natgrad binary.
target_link_options(natgrad_bench PRIVATE LINKER:-Bsymbolic-functions)

add_executable(natgrad_sleeper sleeper.cc)
natgrad_warnings(natgrad_sleeper)
# Loading the C++ library would count as the worker's idle time.
target_link_options(natgrad_sleeper PRIVATE -static-libstdc++ -static-libgcc)

natgrad_proto_library(natgrad_echo_proto ROOT ${CMAKE_CURRENT_SOURCE_DIR}/service
  MESSAGES echo.proto SERVICES echo.proto)
target_link_libraries(natgrad_echo_proto PUBLIC gRPC::grpc++)

add_executable(natgrad_echo service/echo.cc)
natgrad_warnings(natgrad_echo)
target_link_libraries(natgrad_echo PRIVATE natgrad_echo_proto natgrad_rpc)

add_executable(natgrad_load service/load.cc)
natgrad_warnings(natgrad_load)
target_link_libraries(natgrad_load PRIVATE
  natgrad_echo_proto natgrad_grpc absl::flags_parse absl::random_random absl::str_format)
