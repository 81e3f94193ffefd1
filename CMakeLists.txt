cmake_minimum_required(VERSION 3.25)
project(natgrad VERSION 0.2.0 LANGUAGES C CXX)

option(NATGRAD_TESTS "Define the test targets" ON)
option(NATGRAD_BENCHMARKS "Define the benchmark targets" ${NATGRAD_TESTS})
option(NATGRAD_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# CMake's usual RPATH for a build folder ends with an empty entry, which would make a program load
# libraries from the user's current folder.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# RE2's CMake package asks for -pthread further on, and CMake caches that. Where glibc is older than
# 2.34, the flag would first appear at the second configuration, and everything would compile again.
set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)
find_package(absl CONFIG REQUIRED)
# This also finds the Protobuf that gRPC was built with.
find_package(gRPC CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(spdlog CONFIG REQUIRED)
pkg_check_modules(RAPIDJSON REQUIRED IMPORTED_TARGET RapidJSON)
pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)

include(cmake/npm.cmake)
include(cmake/sanitize.cmake)
include(cmake/targets.cmake)

add_subdirectory(base)
add_subdirectory(proto)
add_subdirectory(core)
add_subdirectory(server)
add_subdirectory(client)
add_subdirectory(cli)

include(cmake/install.cmake)
include(cmake/package.cmake)

if(NATGRAD_TESTS)
  enable_testing()
  add_subdirectory(tests EXCLUDE_FROM_ALL)
endif()
if(NATGRAD_BENCHMARKS)
  add_subdirectory(bench EXCLUDE_FROM_ALL)
endif()
