cmake_minimum_required(VERSION 3.25)
project(booth LANGUAGES CXX)

find_package(natgrad 0.1 REQUIRED COMPONENTS core OPTIONAL_COMPONENTS client)

add_executable(in_process in_process.cc)
target_link_libraries(in_process PRIVATE natgrad::core)

if(natgrad_client_FOUND)
  add_executable(with_server with_server.cc)
  target_link_libraries(with_server PRIVATE natgrad::client)
endif()
