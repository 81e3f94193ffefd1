#include "server/store/sqlite_store.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <mutex>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "server/store/file_system.h"
#include "server/store/folder_lock.h"
#include "server/store/group_commit.h"
#include "server/store/sql_reader.h"
#include "server/store/sql_writes.h"
#include "server/store/sqlite_connection.h"
#include "server/store/sqlite_schema.h"

namespace natgrad::server {
namespace {

// The number of connections for reads. It was not tuned: more allow more long scans at once, and
// each has a page cache of its own.
constexpr size_t kReaders = 4;
// The session key of an empty change, which is committed only to test the disk.
constexpr SessionKey kNoSession = 0;
// Each commit removes up to this many rows of deleted sessions, so that no commit takes long.
// Attachments are much larger than other rows. Neither number was tuned.
constexpr int64_t kRowsPerPurge = 2'000;
constexpr int64_t kAttachmentsPerPurge = 50;

// The index of SQLite's write-ahead log is usually in shared memory, which processes on two
// machines cannot share. With this VFS, SQLite keeps the index in the process and locks every other
// process out.
constexpr char kVfsForSharedFolders[] = "unix-excl";

// Restricts the store's files to their owner. The database is created first, because SQLite gives
// its other files the same permissions. The folder's permissions stay as they are, since the user
// may keep other things in it.
void MakeFilesPrivate(const std::filesystem::path& folder) {
  const std::string database = folder / kDatabaseFileName;
  const int created = open(database.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (created >= 0) close(created);
  for (const std::string& file :
       {database, database + "-wal", database + "-shm", (folder / "lock").string()}) {
    chmod(file.c_str(), 0600);
  }
}

// Removes some of what deleted sessions left behind, and returns whether there may be more.
absl::StatusOr<bool> PurgeSome(SqliteConnection& connection) {
  for (const auto& [table, rows] :
       {std::pair("trials", kRowsPerPurge), std::pair("events", kRowsPerPurge),
        std::pair("measurements", kRowsPerPurge), std::pair("attachments", kAttachmentsPerPurge)}) {
    NATGRAD_RETURN_IF_ERROR(
        connection.Run(absl::StrCat("DELETE FROM ", table, " WHERE rowid IN (SELECT rowid FROM ",
                                    table, " WHERE session IN deleted_sessions LIMIT ?)"),
                       {rows}));
    if (connection.changed_rows() == rows) return true;
  }
  NATGRAD_RETURN_IF_ERROR(connection.Run("DELETE FROM deleted_sessions"));
  return false;
}

// Deletes the sessions that an interrupted restore left half copied. A restore writes a session's
// status first and its row in `sessions` last, so these have the one without the other.
absl::Status DiscardUnfinishedCopies(SqliteConnection& connection) {
  constexpr char kUnfinished[] = " FROM statuses WHERE session NOT IN (SELECT key FROM sessions)";
  NATGRAD_ASSIGN_OR_RETURN(const int64_t unfinished,
                           connection.QueryInteger(absl::StrCat("SELECT count(*)", kUnfinished)));
  if (unfinished == 0) return absl::OkStatus();
  return connection.Transact([&] {
    return connection.RunScript(
        absl::StrCat("REPLACE INTO deleted_sessions SELECT session", kUnfinished,
                     "; DELETE FROM snapshots WHERE session IN deleted_sessions"
                     "; DELETE FROM milestones WHERE session IN deleted_sessions"
                     "; DELETE FROM statuses WHERE session IN deleted_sessions"));
  });
}

// A connection that several threads use, one at a time.
struct SharedConnection {
  std::mutex mutex;
  std::unique_ptr<SqliteConnection> connection;  // Guarded by mutex.
};

class SqliteReader : public SqlReader {
 protected:
  SqliteReader()
      : SqlReader({.open_trials = "trials INDEXED BY open_trials",
                   .in_list = "IN (SELECT value FROM json_each($2))",
                   .find_table = "SELECT name FROM sqlite_schema WHERE name = $1"}) {}
};

// Reads within one transaction, and so sees the database as of one moment.
class FrozenSqlite final : public SqliteReader {
 public:
  static absl::StatusOr<std::unique_ptr<StoreReader>> Begin(
      std::unique_ptr<SqliteConnection> connection, std::unique_ptr<FolderLock> lock = nullptr) {
    // The first read fixes the moment that a transaction sees.
    NATGRAD_RETURN_IF_ERROR(connection->RunScript("BEGIN; SELECT 1 FROM sessions LIMIT 1"));
    auto frozen = std::make_unique<FrozenSqlite>();
    frozen->lock_ = std::move(lock);
    frozen->connection_ = std::move(connection);
    return frozen;
  }

 private:
  absl::Status Query(const SqlQuery& query, const RowVisitor& visit) override {
    return connection_->Query(query.sql, query.arguments, visit);
  }

  std::unique_ptr<FolderLock> lock_;  // First, so that it is the last to go.
  std::unique_ptr<SqliteConnection> connection_;
};

class SqliteStore final : public Store, public SqliteReader {
 public:
  absl::Status Open(const std::string& path, const std::string& vfs,
                    std::unique_ptr<FolderLock> lock) {
    lock_ = std::move(lock);
    path_ = path;
    vfs_ = vfs;
    NATGRAD_ASSIGN_OR_RETURN(writer_.connection, SqliteConnection::Open(path, vfs));
    NATGRAD_RETURN_IF_ERROR(MigrateSchema(*writer_.connection));
    NATGRAD_RETURN_IF_ERROR(writer_.connection->RunScript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = FAST;"
        "PRAGMA journal_size_limit = 67108864"));
    // This fails on a full disk. The unfinished copies are invisible, and a later start removes
    // them.
    DiscardUnfinishedCopies(*writer_.connection).IgnoreError();
    for (SharedConnection& reader : readers_) {
      NATGRAD_ASSIGN_OR_RETURN(reader.connection, SqliteConnection::Open(path, vfs));
    }
    // Tests the disk. A failure shows in health() instead of failing Open, so that the sessions on
    // a full disk can still be read.
    Await(Write({.session = kNoSession})).IgnoreError();
    return absl::OkStatus();
  }

  WriteId Write(Change change) override { return commits_.Write(std::move(change)); }
  absl::Status Await(WriteId write) override { return commits_.Await(write); }
  bool IsLost(WriteId write) const override { return commits_.IsLost(write); }
  std::chrono::nanoseconds CommitAge() const override { return commits_.CommitAge(); }
  absl::Status health() const override { return commits_.health(); }

  void Recheck() override {
    if (!health().ok()) Await(Write({.session = kNoSession})).IgnoreError();
  }

  absl::StatusOr<std::unique_ptr<StoreReader>> Freeze() override {
    NATGRAD_ASSIGN_OR_RETURN(auto connection, SqliteConnection::Open(path_, vfs_));
    return FrozenSqlite::Begin(std::move(connection));
  }

 private:
  absl::Status Commit(const std::vector<Change>& changes) {
    const std::lock_guard lock(writer_.mutex);
    SqliteConnection& connection = *writer_.connection;
    // The previous server may have died between a write and its sync. The client will repeat that
    // call and be told that it is already stored, so a checkpoint first makes the write durable.
    if (opening_) {
      NATGRAD_RETURN_IF_ERROR(connection.RunScript("PRAGMA wal_checkpoint"));
      opening_ = false;
      if (changes.size() == 1 && changes.front().session == kNoSession) return absl::OkStatus();
    }
    const bool purging_before = purging_;
    absl::Status status = connection.Transact([&] { return WriteAndPurge(changes, connection); });
    failed_ = !status.ok();
    if (failed_) {
      purging_ = purging_before;
      // On a full disk, this lets the next commit write over the log instead of adding to it.
      connection.RunScript("PRAGMA wal_checkpoint").IgnoreError();
    }
    return status;
  }

  absl::Status WriteAndPurge(const std::vector<Change>& changes, SqliteConnection& connection) {
    // A failed sync may have left the pages of that commit unwritten. That is harmless: SQLite has
    // discarded them, and writes this commit in their place. Rewriting the version makes even an
    // empty commit touch the disk, so that its success shows that the disk works again.
    if (failed_) {
      NATGRAD_ASSIGN_OR_RETURN(const int64_t version, ReadSchemaVersion(connection));
      NATGRAD_RETURN_IF_ERROR(
          connection.RunScript(absl::StrCat("PRAGMA user_version = ", version)));
    }
    NATGRAD_RETURN_IF_ERROR(WriteChanges(changes, connection, [&](SessionKey deleted) {
      purging_ = true;
      return connection.Run("REPLACE INTO deleted_sessions VALUES (?)", {deleted});
    }));
    if (purging_) {
      NATGRAD_ASSIGN_OR_RETURN(purging_, PurgeSome(connection));
    }
    return absl::OkStatus();
  }

  // Locks a reading connection. An idle one is preferred, so that a long scan delays no short read.
  std::pair<SqliteConnection*, std::unique_lock<std::mutex>> TakeReader() {
    for (SharedConnection& reader : readers_) {
      std::unique_lock lock(reader.mutex, std::try_to_lock);
      if (lock) return {reader.connection.get(), std::move(lock)};
    }
    SharedConnection& busy = readers_[next_reader_++ % kReaders];
    return {busy.connection.get(), std::unique_lock(busy.mutex)};
  }

  absl::Status Query(const SqlQuery& query, const RowVisitor& visit) override {
    const auto [reader, lock] = TakeReader();
    return reader->Query(query.sql, query.arguments, visit);
  }

  std::unique_ptr<FolderLock> lock_;  // First, so that it is the last to go.
  std::string path_;
  std::string vfs_;
  SharedConnection writer_;
  bool opening_ = true;  // Guarded by writer_.mutex.
  bool failed_ = false;  // Whether the last commit failed. Guarded by writer_.mutex.
  bool purging_ = true;  // Deleted sessions may have rows left. Guarded by writer_.mutex.
  std::array<SharedConnection, kReaders> readers_;
  std::atomic<size_t> next_reader_ = 0;
  GroupCommit commits_{[this](const std::vector<Change>& changes) { return Commit(changes); }};
};

}  // namespace

absl::StatusOr<std::unique_ptr<Store>> OpenSqliteStore(const SqliteOptions& options) {
  NATGRAD_ASSIGN_OR_RETURN(std::unique_ptr<FolderLock> lock, FolderLock::Acquire(options.folder));
  // Absolute, or SQLite would read a folder named "file:..." as a URI.
  const std::string path = std::filesystem::absolute(options.folder / kDatabaseFileName);
  MakeFilesPrivate(options.folder);
  NATGRAD_ASSIGN_OR_RETURN(const Sharing sharing, SharingOf(options.folder));
  const bool shared = sharing != Sharing::kThisMachine && options.vfs.empty();
  auto store = std::make_unique<SqliteStore>();
  const absl::Status status =
      store->Open(path, shared ? kVfsForSharedFolders : options.vfs, std::move(lock));
  if (status.ok()) return store;
  return absl::Status(status.code(), absl::StrCat(path, " cannot be opened: ", status.message()));
}

absl::StatusOr<std::unique_ptr<StoreReader>> FreezeSqliteStore(const std::filesystem::path& folder,
                                                               OtherServer other_server) {
  const std::string path = std::filesystem::absolute(folder / kDatabaseFileName);
  NATGRAD_ASSIGN_OR_RETURN(const Sharing sharing, SharingOf(folder));
  const bool shared = sharing != Sharing::kThisMachine;
  absl::StatusOr<std::unique_ptr<FolderLock>> lock = nullptr;
  if (shared || other_server == OtherServer::kRefuse) lock = FolderLock::Acquire(folder);
  if (!lock.ok()) {
    if (other_server == OtherServer::kRefuse) return lock.status();
    return absl::Status(lock.status().code(),
                        absl::StrCat(lock.status().message(),
                                     "\nOn a network file system only its server may read a folder "
                                     "that is in use, so give that server's address as --server."));
  }
  auto frozen = [&]() -> absl::StatusOr<std::unique_ptr<StoreReader>> {
    NATGRAD_ASSIGN_OR_RETURN(auto connection,
                             SqliteConnection::Open(path, shared ? kVfsForSharedFolders : ""));
    // An older server may be using the database, so it is not migrated.
    NATGRAD_RETURN_IF_ERROR(connection->RunScript("PRAGMA query_only = ON"));
    NATGRAD_RETURN_IF_ERROR(ReadSchemaVersion(*connection).status());
    return FrozenSqlite::Begin(std::move(connection), *std::move(lock));
  }();
  if (frozen.ok()) return frozen;
  return absl::Status(frozen.status().code(),
                      absl::StrCat(path, " cannot be read: ", frozen.status().message()));
}

}  // namespace natgrad::server
