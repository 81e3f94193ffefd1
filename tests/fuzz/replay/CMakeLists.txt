natgrad_test(fuzz_seeds_test natgrad_fuzz_targets)
target_compile_definitions(fuzz_seeds_test PRIVATE SEEDS="${PROJECT_SOURCE_DIR}/tests/fuzz/seeds")
