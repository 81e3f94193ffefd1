#pragma once

#include <memory>

#include "server/store/postgres/pool.h"
#include "server/store/store.h"

namespace natgrad::server {

// Each turn is a transaction that holds the lock on the session's row.
std::unique_ptr<Claim> NewPostgresClaim(PostgresPool& pool, SessionName name);

}  // namespace natgrad::server
