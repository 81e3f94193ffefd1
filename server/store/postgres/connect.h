// From a connection string to a socket: its defaults, which host is taken, and encryption.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/statusor.h"

struct pg_conn;

namespace natgrad::server {

// Which of a URL's hosts will do, unless the URL sets target_session_attrs.
enum class PostgresHost : uint8_t { kWritable, kAny };

struct PostgresLink {
  std::unique_ptr<pg_conn, void (*)(pg_conn*)> handle;
  // Whether a pooler such as PgBouncer stands between this process and the database.
  bool through_pooler = false;
};

// No error shows the URL, which may hold a password.
absl::StatusOr<PostgresLink> ConnectToPostgres(const std::string& url, PostgresHost host);

// UNAVAILABLE, because whatever the cause, a client should keep its result and try again.
absl::Status PostgresError(absl::string_view message);

}  // namespace natgrad::server
