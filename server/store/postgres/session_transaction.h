// PostgreSQL's implementation of SessionTransaction.
#pragma once

#include <memory>

#include "server/store/postgres/pool.h"
#include "server/store/store.h"

namespace natgrad::server {

// Returns a PostgreSQL transaction that holds the lock on the session's row.
std::unique_ptr<SessionTransaction> NewPostgresSessionTransaction(PostgresPool& pool,
                                                                  SessionName name);

}  // namespace natgrad::server
