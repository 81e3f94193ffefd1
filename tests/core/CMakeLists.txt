natgrad_test(core_test natgrad_core)
# The linker keeps the first copy of each template function. With the library before the tests'
# unoptimized objects, that copy is the optimized one, which makes some tests five times as fast.
target_link_options(core_test PRIVATE
  "LINKER:--whole-archive,$<TARGET_FILE:natgrad_core>,--no-whole-archive")
