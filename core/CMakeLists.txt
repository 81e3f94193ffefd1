find_package(Boost CONFIG REQUIRED)
find_package(Eigen3 CONFIG REQUIRED)
pkg_check_modules(BLAS REQUIRED IMPORTED_TARGET openblas)
# LAPACKE is a library of its own in Debian, and part of OpenBLAS in conda-forge.
pkg_search_module(LAPACKE REQUIRED IMPORTED_TARGET lapacke openblas)
find_path(LAPACKE_HEADERS lapacke.h HINTS ${LAPACKE_INCLUDE_DIRS} REQUIRED)
pkg_check_modules(SOLVERS REQUIRED clp coinutils muparser nlopt qhull_r)

natgrad_library(natgrad_core .)
target_link_libraries(natgrad_core
  PUBLIC natgrad_base Eigen3::Eigen absl::flat_hash_map absl::flat_hash_set
    absl::inlined_vector Threads::Threads
  PRIVATE "$<BUILD_INTERFACE:PkgConfig::BLAS;PkgConfig::LAPACKE;${SOLVERS_LINK_LIBRARIES}>"
    "$<INSTALL_INTERFACE:PkgConfig::natgrad_numerics;PkgConfig::natgrad_lapacke>"
    $<BUILD_INTERFACE:Boost::headers> absl::str_format)
# Position-independent code would otherwise keep functions of one file from being inlined.
target_compile_options(natgrad_core PRIVATE -fno-semantic-interposition)
if(NATGRAD_SANITIZE)
  # Tracing every comparison for the fuzzers would slow the arithmetic many times over.
  target_compile_options(natgrad_core PRIVATE -O1 -fno-sanitize-coverage=trace-cmp,stack-depth)
endif()
