#pragma once

#include <libpq-fe.h>

#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <string>

#include "absl/random/random.h"
#include "absl/strings/str_cat.h"

namespace natgrad::server {

// The URL of a new database in the tests' PostgreSQL cluster, which is removed after them.
inline std::string NewScratchDatabase() {
  const char* cluster = std::getenv("NATGRAD_TEST_POSTGRES");
  if (cluster == nullptr) {
    throw std::runtime_error("run this through scripts/test or tests/support/postgres.py");
  }
  const std::string name = absl::StrCat("test", absl::Uniform<uint64_t>(absl::BitGen()));
  const std::unique_ptr<PGconn, decltype(&PQfinish)> connection(PQconnectdb(cluster), PQfinish);
  PQclear(PQexec(connection.get(), ("CREATE DATABASE " + name).c_str()));
  return absl::StrCat(cluster, "&dbname=", name);
}

// Returns the error, or nothing.
inline std::string RunInDatabase(const std::string& url, const std::string& sql) {
  const std::unique_ptr<PGconn, decltype(&PQfinish)> connection(PQconnectdb(url.c_str()), PQfinish);
  PQclear(PQexec(connection.get(), sql.c_str()));
  return PQerrorMessage(connection.get());
}

}  // namespace natgrad::server
