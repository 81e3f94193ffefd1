#include "server/store/sqlite_schema.h"

#include <array>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"

namespace natgrad::server {
namespace {

constexpr int64_t kApplicationId = 0x6e677264;  // "ngrd"

// Entry i takes version i to version i + 1. A released entry never changes.
constexpr std::array kMigrations = {R"sql(
  CREATE TABLE sessions (
    key INTEGER PRIMARY KEY, project TEXT NOT NULL, id TEXT NOT NULL, definition BLOB NOT NULL,
    UNIQUE (project, id));
  CREATE TABLE statuses (session INTEGER PRIMARY KEY, state INTEGER NOT NULL, body BLOB NOT NULL);
  CREATE TABLE snapshots (session INTEGER PRIMARY KEY, body BLOB NOT NULL);
  CREATE TABLE trials (
    session INTEGER NOT NULL, id INTEGER NOT NULL, state INTEGER NOT NULL, open INTEGER NOT NULL,
    value REAL, body BLOB NOT NULL, UNIQUE (session, id));
  CREATE INDEX open_trials ON trials (session, id) WHERE open = 1;
  CREATE TABLE events (
    session INTEGER NOT NULL, revision INTEGER NOT NULL, request_hash INTEGER, body BLOB NOT NULL,
    UNIQUE (session, revision));
  CREATE INDEX requests ON events (session, revision, request_hash) WHERE request_hash IS NOT NULL;
  CREATE TABLE milestones (
    session INTEGER NOT NULL, place INTEGER NOT NULL, body BLOB NOT NULL, UNIQUE (session, place));
  CREATE TABLE deleted_sessions (session INTEGER PRIMARY KEY);
)sql",
                                    R"sql(
  CREATE TABLE spent_ids (
    project TEXT NOT NULL, id TEXT NOT NULL, last_id INTEGER NOT NULL, UNIQUE (project, id));
  CREATE TABLE attachments (
    session INTEGER NOT NULL, trial INTEGER NOT NULL, body BLOB NOT NULL, UNIQUE (session, trial));
  CREATE TABLE measurements (
    session INTEGER NOT NULL, trial INTEGER NOT NULL, place INTEGER NOT NULL, body BLOB NOT NULL,
    UNIQUE (session, trial, place));
)sql"};

constexpr int64_t kVersion = kMigrations.size();

}  // namespace

absl::StatusOr<int64_t> ReadSchemaVersion(SqliteConnection& connection) {
  NATGRAD_ASSIGN_OR_RETURN(const int64_t owner, connection.QueryInteger("PRAGMA application_id"));
  NATGRAD_ASSIGN_OR_RETURN(const int64_t version, connection.QueryInteger("PRAGMA user_version"));
  NATGRAD_ASSIGN_OR_RETURN(const int64_t tables,
                           connection.QueryInteger("SELECT count(*) FROM sqlite_schema"));
  if (owner != kApplicationId && (tables > 0 || version != 0)) {
    return absl::FailedPreconditionError("it is a database of another program");
  }
  if (version > kVersion) {
    return absl::FailedPreconditionError(absl::StrCat("it has storage format ", version,
                                                      " and this natgrad reads up to ", kVersion,
                                                      "; use a newer natgrad"));
  }
  return version;
}

absl::Status MigrateSchema(SqliteConnection& connection) {
  NATGRAD_ASSIGN_OR_RETURN(const int64_t version, ReadSchemaVersion(connection));
  if (version == kVersion) return absl::OkStatus();
  return connection.Transact([&] {
    for (int64_t step = version; step < kVersion; ++step) {
      NATGRAD_RETURN_IF_ERROR(connection.RunScript(kMigrations.at(step)));
    }
    return connection.RunScript(absl::StrCat("PRAGMA application_id = ", kApplicationId,
                                             "; PRAGMA user_version = ", kVersion));
  });
}

}  // namespace natgrad::server
