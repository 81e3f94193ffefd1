#include "server/store/postgres/schema.h"

#include <array>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/status_macros.h"

namespace natgrad::server {
namespace {

// Entry i takes version i to version i + 1. A released entry never changes.
constexpr std::array kPostgresMigrations = {R"sql(
  CREATE TABLE format (version bigint NOT NULL);
  INSERT INTO format VALUES (0);
  CREATE TABLE sessions (
    key bigint PRIMARY KEY, project text COLLATE "C" NOT NULL, id text COLLATE "C" NOT NULL,
    definition bytea NOT NULL, UNIQUE (project, id));
  CREATE TABLE statuses (session bigint PRIMARY KEY, state bigint NOT NULL, body bytea NOT NULL)
    WITH (fillfactor = 50);
  CREATE TABLE snapshots (session bigint PRIMARY KEY, body bytea NOT NULL);
  ALTER TABLE snapshots ALTER body SET STORAGE EXTERNAL;
  CREATE TABLE trials (
    session bigint, id bigint, state bigint NOT NULL, open bigint NOT NULL, value float8,
    body bytea NOT NULL, PRIMARY KEY (session, id));
  CREATE INDEX open_trials ON trials (session) WHERE open = 1;
  CREATE TABLE events (
    session bigint, revision bigint, request_hash bigint, body bytea NOT NULL,
    PRIMARY KEY (session, revision));
  CREATE TABLE milestones (
    session bigint, place bigint, body bytea NOT NULL, PRIMARY KEY (session, place));
)sql",
                                            R"sql(
  CREATE TABLE spent_ids (
    project text COLLATE "C", id text COLLATE "C", last_id bigint NOT NULL,
    PRIMARY KEY (project, id));
  CREATE TABLE attachments (
    session bigint, trial bigint, body bytea NOT NULL, PRIMARY KEY (session, trial));
  ALTER TABLE attachments ALTER body SET STORAGE EXTERNAL;
  CREATE TABLE measurements (
    session bigint, trial bigint, place bigint, body bytea NOT NULL,
    PRIMARY KEY (session, trial, place));
)sql"};

constexpr int64_t kPostgresVersion = kPostgresMigrations.size();

absl::StatusOr<int64_t> QueryNumber(PostgresConnection& connection, std::string_view sql) {
  int64_t number = 0;
  NATGRAD_RETURN_IF_ERROR(connection.Query(sql, {}, [&number](const SqlRow& row) {
    number = row.Integer(0);
    return false;
  }));
  return number;
}

absl::StatusOr<int64_t> StoredVersion(PostgresConnection& connection) {
  NATGRAD_ASSIGN_OR_RETURN(
      const int64_t tables,
      QueryNumber(connection,
                  "SELECT count(*) FROM pg_tables WHERE schemaname = 'natgrad' AND "
                  "tablename = 'format'"));
  return tables == 0 ? 0 : QueryNumber(connection, "SELECT version FROM format");
}

absl::Status RefuseNewerFormat(int64_t version) {
  if (version <= kPostgresVersion) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat("the PostgreSQL database has storage format ",
                                                    version, " and this natgrad reads up to ",
                                                    kPostgresVersion, "; use a newer natgrad"));
}

absl::Status RequireUnicode(PostgresConnection& connection) {
  NATGRAD_ASSIGN_OR_RETURN(
      const int64_t fits,
      QueryNumber(
          connection,
          "SELECT count(*) WHERE current_setting('server_encoding') IN ('UTF8', 'SQL_ASCII')"));
  if (fits == 1) return absl::OkStatus();
  return absl::FailedPreconditionError("the PostgreSQL database must have the encoding UTF8");
}

// Creates the schema "natgrad" only if it is missing. An administrator may have created it for a
// role that lacks the right to.
absl::Status EnsureNamespace(PostgresConnection& connection) {
  NATGRAD_ASSIGN_OR_RETURN(
      const int64_t found,
      QueryNumber(connection, "SELECT count(*) FROM pg_namespace WHERE nspname = 'natgrad'"));
  return found == 0 ? connection.Run("CREATE SCHEMA natgrad") : absl::OkStatus();
}

}  // namespace

absl::Status MigratePostgresSchema(PostgresConnection& connection) {
  NATGRAD_RETURN_IF_ERROR(RequireUnicode(connection));
  NATGRAD_RETURN_IF_ERROR(connection.Begin());
  NATGRAD_RETURN_IF_ERROR(connection.Run("SELECT pg_advisory_xact_lock(hashtext('natgrad'))"));
  NATGRAD_ASSIGN_OR_RETURN(const int64_t version, StoredVersion(connection));
  NATGRAD_RETURN_IF_ERROR(RefuseNewerFormat(version));
  if (version == 0) NATGRAD_RETURN_IF_ERROR(EnsureNamespace(connection));
  for (int64_t step = version; step < kPostgresVersion; ++step) {
    for (const std::string& statement : std::vector<std::string>(
             absl::StrSplit(kPostgresMigrations.at(step), ';', absl::SkipWhitespace()))) {
      NATGRAD_RETURN_IF_ERROR(connection.Run(statement));
    }
    NATGRAD_RETURN_IF_ERROR(connection.Run("UPDATE format SET version = $1", {step + 1}));
  }
  NATGRAD_RETURN_IF_ERROR(connection.Run("COMMIT"));
  return connection.Finish();
}

absl::Status RequireReadablePostgresSchema(PostgresConnection& connection) {
  NATGRAD_ASSIGN_OR_RETURN(const int64_t version, StoredVersion(connection));
  if (version == 0) {
    return absl::FailedPreconditionError("the PostgreSQL database holds no natgrad store");
  }
  return RefuseNewerFormat(version);
}

}  // namespace natgrad::server
