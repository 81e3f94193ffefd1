find_package(SQLite3 REQUIRED)

natgrad_test(server_test natgrad_session SQLite::SQLite3 spdlog::spdlog)
