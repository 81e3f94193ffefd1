# Builds with Clang's sanitizers, for scripts/sanitize and scripts/fuzz.
set(NATGRAD_SANITIZE "" CACHE STRING "address (with UBSan and coverage for the fuzzers) or thread")

if(NATGRAD_SANITIZE STREQUAL address)
  add_compile_options(-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
elseif(NATGRAD_SANITIZE STREQUAL thread)
  add_compile_options(-fsanitize=thread)
  add_link_options(-fsanitize=thread)
elseif(NATGRAD_SANITIZE)
  message(FATAL_ERROR "NATGRAD_SANITIZE must be address or thread")
endif()

if(NATGRAD_SANITIZE)
  # Optimizing instrumented code takes long, so only core/ is optimized.
  set(CMAKE_CXX_FLAGS_RELEASE "-O0 -DNDEBUG -D_GLIBCXX_ASSERTIONS -gline-tables-only")
endif()
