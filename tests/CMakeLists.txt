find_package(GTest CONFIG REQUIRED)
find_package(rapidcheck CONFIG REQUIRED)
include(GoogleTest)

add_custom_target(tests)

# A test program of every source file in and below the calling folder, linked to the other arguments.
function(natgrad_test target)
  add_executable(${target})
  natgrad_sources(${target} ${CMAKE_CURRENT_SOURCE_DIR})
  natgrad_expose(${target} ${PROJECT_SOURCE_DIR}/tests/support)
  # Test bodies compile in half the time unoptimized; the code under test stays optimized.
  target_compile_options(${target} PRIVATE -O0)
  target_link_libraries(${target} PRIVATE ${ARGN} GTest::gmock_main rapidcheck)
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
    PROPERTIES ENVIRONMENT RC_PARAMS=seed=1 TIMEOUT 300)
  add_dependencies(tests ${target})
endfunction()

add_subdirectory(core)
add_subdirectory(server)
add_subdirectory(client)
add_subdirectory(fuzz)
