find_package(SQLite3 REQUIRED)
pkg_check_modules(LIBPQ REQUIRED IMPORTED_TARGET libpq)

natgrad_test(server_test natgrad_access SQLite::SQLite3 PkgConfig::LIBPQ absl::random_random spdlog::spdlog)
