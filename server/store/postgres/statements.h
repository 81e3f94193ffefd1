// Where PostgreSQL's reads and writes differ from those of any SQL store.
#pragma once

#include <span>

#include "server/store/postgres/connection.h"
#include "server/store/sql_reader.h"

namespace natgrad::server {

class PostgresReader : public SqlReader {
 protected:
  PostgresReader();

  static absl::Status QueryOn(PostgresConnection& connection, const SqlQuery& query,
                              const RowVisitor& visit);
};

// Only sends them.
absl::Status SendChanges(std::span<const Change> changes, PostgresConnection& to);

}  // namespace natgrad::server
