natgrad_library(natgrad_fuzz_targets targets)
natgrad_expose(natgrad_fuzz_targets ${PROJECT_SOURCE_DIR}/tests/support)
target_compile_options(natgrad_fuzz_targets PRIVATE -O0)
target_link_libraries(natgrad_fuzz_targets PRIVATE natgrad_commands natgrad_http)

add_subdirectory(replay)

if(NATGRAD_SANITIZE STREQUAL address)
  add_executable(natgrad_fuzz libfuzzer.cc)
  target_link_libraries(natgrad_fuzz PRIVATE natgrad_fuzz_targets)
  target_link_options(natgrad_fuzz PRIVATE -fsanitize=fuzzer)
endif()
