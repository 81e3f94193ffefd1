#include "server/store/postgres/postgres_store.h"

#include <spdlog/spdlog.h>

#include "base/field_error.h"
#include "base/status_macros.h"
#include "server/store/group_commit.h"
#include "server/store/postgres/probe.h"
#include "server/store/postgres/schema.h"
#include "server/store/postgres/session_transaction.h"
#include "server/store/postgres/statements.h"

namespace natgrad::server {
namespace {

// One connection each for reads, writes and the probe.
constexpr int kLeastConnections = 3;

// Reads within one REPEATABLE READ transaction, and so sees the database as of one moment.
class FrozenPostgres final : public PostgresReader {
 public:
  explicit FrozenPostgres(std::unique_ptr<PostgresConnection> connection)
      : connection_(std::move(connection)) {}

 private:
  absl::Status Query(const SqlQuery& query, const RowVisitor& visit) override {
    return QueryOn(*connection_, query, visit);
  }

  std::unique_ptr<PostgresConnection> connection_;
};

// Unlike synchronous_commit, fsync cannot be set by a connection, so a warning is all that is
// possible.
absl::Status WarnWithoutFsync(PostgresConnection& connection) {
  return connection.Query("SELECT 1 WHERE current_setting('fsync') = 'off'", {}, [](const SqlRow&) {
    spdlog::warn("PostgreSQL has fsync = off, so a crash of its machine can destroy the sessions");
    return false;
  });
}

class PostgresStore final : public Store, public PostgresReader {
 public:
  // Reads have their own connections, so that they never wait behind locked sessions.
  explicit PostgresStore(const PostgresOptions& options)
      : database_{.url = options.url},
        readers_(database_, ReadersAmong(options.connections)),
        writers_(database_, options.connections - ReadersAmong(options.connections) - 1),
        probe_(database_) {}

  WriteId Write(Change change) override { return commits_.Write(std::move(change)); }
  absl::Status Await(WriteId write) override { return commits_.Await(write); }
  bool IsLost(WriteId write) const override { return commits_.IsLost(write); }
  absl::Status health() const override { return probe_.health(); }
  std::chrono::system_clock::time_point Now() const override { return probe_.Now(); }

  std::unique_ptr<SessionTransaction> NewSessionTransaction(const SessionName& name) override {
    return NewPostgresSessionTransaction(writers_, name);
  }

  absl::StatusOr<std::unique_ptr<StoreReader>> Freeze() override {
    return FreezePostgresStore(database_.url, PostgresHost::kWritable);
  }

 private:
  // Reads get a quarter of the connections. The share was not tuned.
  static int ReadersAmong(int connections) { return std::max(1, connections / 4); }

  absl::Status Query(const SqlQuery& query, const RowVisitor& visit) override {
    NATGRAD_ASSIGN_OR_RETURN(const PostgresPool::Loan connection, readers_.Borrow());
    return QueryOn(*connection, query, visit);
  }

  absl::Status Commit(const std::vector<Change>& changes) {
    NATGRAD_ASSIGN_OR_RETURN(const PostgresPool::Loan connection, writers_.Borrow());
    NATGRAD_RETURN_IF_ERROR(connection->Begin());
    NATGRAD_RETURN_IF_ERROR(SendChanges(changes, *connection));
    NATGRAD_RETURN_IF_ERROR(connection->Run("COMMIT"));
    return connection->Finish();
  }

  PostgresDatabase database_;
  PostgresPool readers_;
  PostgresPool writers_;
  PostgresProbe probe_;
  GroupCommit commits_{[this](const std::vector<Change>& changes) { return Commit(changes); }};
};

}  // namespace

absl::StatusOr<std::unique_ptr<Store>> OpenPostgresStore(const PostgresOptions& options) {
  if (options.connections < kLeastConnections) {
    return FieldError("postgres-connections",
                      "must be at least " + std::to_string(kLeastConnections));
  }
  NATGRAD_ASSIGN_OR_RETURN(auto connection,
                           PostgresConnection::Open(options.url, PostgresHost::kWritable));
  NATGRAD_RETURN_IF_ERROR(MigratePostgresSchema(*connection));
  NATGRAD_RETURN_IF_ERROR(WarnWithoutFsync(*connection));
  // Closed first, as a pooler may have no second connection to give to the store's probe.
  connection.reset();
  return std::make_unique<PostgresStore>(options);
}

absl::StatusOr<std::unique_ptr<StoreReader>> FreezePostgresStore(const std::string& url,
                                                                 PostgresHost host) {
  NATGRAD_ASSIGN_OR_RETURN(auto connection, PostgresConnection::Open(url, host));
  NATGRAD_RETURN_IF_ERROR(connection->Begin("ISOLATION LEVEL REPEATABLE READ READ ONLY"));
  // The idle timeout can be long here: a backup locks no session, and may have to wait for a slow
  // receiver.
  NATGRAD_RETURN_IF_ERROR(
      connection->Run("SET LOCAL idle_in_transaction_session_timeout = '5min'"));
  // This first read also fixes the moment that the transaction sees.
  NATGRAD_RETURN_IF_ERROR(RequireReadablePostgresSchema(*connection));
  return std::make_unique<FrozenPostgres>(std::move(connection));
}

}  // namespace natgrad::server
