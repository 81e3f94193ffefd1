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
