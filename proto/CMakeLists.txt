file(GLOB messages CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} natgrad/v1/*.proto)
natgrad_proto_library(natgrad_proto ROOT ${CMAKE_CURRENT_SOURCE_DIR} MESSAGES ${messages})

natgrad_library(natgrad_layout layout)
target_link_libraries(natgrad_layout PUBLIC natgrad_proto)

natgrad_proto_library(natgrad_grpc ROOT ${CMAKE_CURRENT_SOURCE_DIR}
  SERVICES natgrad/v1/service.proto)
target_link_libraries(natgrad_grpc PUBLIC natgrad_proto gRPC::grpc++)

find_path(GRPC_PROTO_ROOT grpc/health/v1/health.proto PATH_SUFFIXES share/grpc-proto)
if(NOT GRPC_PROTO_ROOT)
  natgrad_npm_package(health grpc-health-check 2.0.2
    217f2f0c9ace351d3ac6463005da15660d9040f538feca08a3cda0ef09575d2c)
  # Reflection shows the file's path, so it must be the usual one.
  set(GRPC_PROTO_ROOT ${PROJECT_BINARY_DIR}/generated/grpc-proto)
  file(COPY ${health}/proto/health DESTINATION ${GRPC_PROTO_ROOT}/grpc)
endif()
natgrad_proto_library(natgrad_health ROOT ${GRPC_PROTO_ROOT}
  MESSAGES grpc/health/v1/health.proto SERVICES grpc/health/v1/health.proto)
target_link_libraries(natgrad_health PUBLIC gRPC::grpc++)
