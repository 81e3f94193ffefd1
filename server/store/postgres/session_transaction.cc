#include "server/store/postgres/session_transaction.h"

#include <spdlog/spdlog.h>

#include <array>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "server/store/postgres/statements.h"

namespace natgrad::server {
namespace {

class PostgresSessionTransaction final : public SessionTransaction, public PostgresReader {
 public:
  PostgresSessionTransaction(PostgresPool& pool, SessionName name)
      : pool_(pool), name_(std::move(name)) {}

  absl::StatusOr<std::optional<LockedRow>> Begin(IfLocked if_locked) override {
    NATGRAD_ASSIGN_OR_RETURN(connection_, pool_.Borrow());
    wrote_ = false;
    absl::StatusOr<std::optional<LockedRow>> current = Lock(if_locked);
    if (!current.ok()) Commit().IgnoreError();
    return current;
  }

  absl::Status Commit() override {
    absl::Status status = Await(0);
    // A transaction that only took the lock is rolled back, as its COMMIT would still sync the
    // disk.
    status.Update(connection_->Run(wrote_ ? "COMMIT" : "ROLLBACK"));
    status.Update(connection_->Finish());
    const std::optional<Change> dispensable = std::exchange(dispensable_, std::nullopt);
    if (status.ok() && dispensable) {
      if (const absl::Status stored = CommitAlone(*dispensable); !stored.ok()) {
        spdlog::warn("a snapshot was left out: {}", std::string(stored.message()));
      }
    }
    connection_.reset();
    return status;
  }

  WriteId Write(Change change) override {
    if (change.dispensable) {
      dispensable_ = std::move(change);
    } else {
      unsent_.push_back(std::move(change));
      wrote_ = true;
    }
    return 0;
  }

  // Sending is enough: the database runs statements in order, so later reads see these writes.
  absl::Status Await(WriteId /*write*/) override {
    return SendChanges(std::exchange(unsent_, {}), *connection_);
  }

 private:
  absl::Status Query(const SqlQuery& query, const RowVisitor& visit) override {
    NATGRAD_RETURN_IF_ERROR(Await(0));
    return QueryOn(*connection_, query, visit);
  }

  // Stores a dispensable change in a transaction of its own, so that its failure cannot undo the
  // results that were just committed.
  absl::Status CommitAlone(const Change& change) {
    NATGRAD_RETURN_IF_ERROR(connection_->Begin());
    // This lock blocks only a deletion of the session, which would otherwise leave this change's
    // rows orphaned.
    bool exists = false;
    const std::array<SqlValue, 1> key = {change.session};
    NATGRAD_RETURN_IF_ERROR(connection_->Query(
        "SELECT 1 FROM sessions WHERE key = $1 FOR KEY SHARE", key, [&exists](const SqlRow&) {
          exists = true;
          return false;
        }));
    if (exists) NATGRAD_RETURN_IF_ERROR(SendChanges({&change, 1}, *connection_));
    NATGRAD_RETURN_IF_ERROR(connection_->Run("COMMIT"));
    return connection_->Finish();
  }

  absl::StatusOr<std::optional<LockedRow>> Lock(IfLocked if_locked) {
    NATGRAD_RETURN_IF_ERROR(connection_->Begin());
    NATGRAD_ASSIGN_OR_RETURN(std::optional<LockedRow> current,
                             LockRow(if_locked == IfLocked::kWait ? "" : " SKIP LOCKED"));
    if (current) return current;
    if (if_locked == IfLocked::kGiveUp) {
      NATGRAD_ASSIGN_OR_RETURN(const std::optional<SessionRow> row, FindSession(name_));
      if (row) return absl::AbortedError("another server has locked the session");
      return std::nullopt;
    }
    // With no row to lock, the name is locked, so that two servers cannot both create it.
    NATGRAD_RETURN_IF_ERROR(connection_->Run(
        "SELECT pg_advisory_xact_lock(hashtext($1), hashtext($2))", {name_.project, name_.id}));
    return LockRow("");
  }

  absl::StatusOr<std::optional<LockedRow>> LockRow(const char* lock_option) {
    std::optional<LockedRow> current;
    const std::array<SqlValue, 2> arguments = {name_.project, name_.id};
    NATGRAD_RETURN_IF_ERROR(connection_->Query(
        absl::StrCat("SELECT session, state, body FROM statuses WHERE session = "
                     "(SELECT key FROM sessions WHERE project = $1 AND id = $2) FOR UPDATE",
                     lock_option),
        arguments, [&current](const SqlRow& row) {
          current = {row.Integer(0), StatusRow{static_cast<int>(row.Integer(1)), row.Bytes(2)}};
          return false;
        }));
    return current;
  }

  PostgresPool& pool_;
  const SessionName name_;
  // These belong to the current transaction.
  PostgresPool::Loan connection_;
  std::vector<Change> unsent_;
  std::optional<Change> dispensable_;  // The transaction's last snapshot.
  bool wrote_ = false;
};

}  // namespace

std::unique_ptr<SessionTransaction> NewPostgresSessionTransaction(PostgresPool& pool,
                                                                  SessionName name) {
  return std::make_unique<PostgresSessionTransaction>(pool, std::move(name));
}

}  // namespace natgrad::server
