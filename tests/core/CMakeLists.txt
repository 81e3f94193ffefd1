natgrad_test(core_test natgrad_core)
