// The parts of reading and writing in which PostgreSQL differs from SQLite.
#pragma once

#include <span>

#include "server/store/postgres/connection.h"
#include "server/store/sql_reader.h"

namespace natgrad::server {

// A SqlReader in PostgreSQL's dialect. Subclasses choose the connection that each query runs on.
class PostgresReader : public SqlReader {
 protected:
  PostgresReader();

  static absl::Status QueryOn(PostgresConnection& connection, const SqlQuery& query,
                              const RowVisitor& visit);
};

// Sends the statements that store `changes`, without waiting for their results.
absl::Status SendChanges(std::span<const Change> changes, PostgresConnection& to);

}  // namespace natgrad::server
