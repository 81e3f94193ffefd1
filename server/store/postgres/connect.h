// Opens a libpq connection from a connection string: applies the default timeouts, chooses among
// the hosts, and makes sure of encryption.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/statusor.h"

struct pg_conn;

namespace natgrad::server {

// Which hosts of a URL are acceptable. The URL's own target_session_attrs overrides this.
enum class PostgresHost : uint8_t { kWritable, kAny };

// An open libpq connection.
struct PostgresLink {
  std::unique_ptr<pg_conn, void (*)(pg_conn*)> handle;
  // Whether a pooler such as PgBouncer stands between this process and the database.
  bool through_pooler = false;
};

// Connects to the database. Errors never quote the URL, which may hold a password.
absl::StatusOr<PostgresLink> ConnectToPostgres(const std::string& url, PostgresHost host);

// Turns a message of libpq into a status of one line. The code is always UNAVAILABLE, because
// whatever the cause, a client should keep its result and try again.
absl::Status PostgresError(absl::string_view message);

}  // namespace natgrad::server
