pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)
pkg_check_modules(LIBPQ REQUIRED IMPORTED_TARGET libpq)

natgrad_test(server_test natgrad_access PkgConfig::SQLITE PkgConfig::LIBPQ absl::random_random spdlog::spdlog)
