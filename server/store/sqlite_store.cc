#include "server/store/sqlite_store.h"

#include <array>
#include <atomic>
#include <mutex>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "server/store/folder_lock.h"
#include "server/store/group_commit.h"
#include "server/store/sqlite_connection.h"
#include "server/store/sqlite_schema.h"

namespace natgrad::server {
namespace {

constexpr size_t kReaders = 4;
// Each commit removes this many rows of deleted sessions, so that none takes long.
constexpr int64_t kRowsPerPurge = 2'000;
constexpr PageLimit kWholeResult{.rows = INT32_MAX, .bytes = SIZE_MAX};

constexpr char kSelectSessions[] =
    "SELECT key, id, definition, state, body FROM sessions JOIN statuses ON session = key";
constexpr char kSelectTrials[] = "SELECT id, state, open, value, body FROM trials";

// Each Read fills a row from the columns of its query, and returns the row's size in a page.
size_t Read(const SqlRow& from, SessionRow& row) {
  row = {from.Integer(0), from.Bytes(1), from.Bytes(2),
         StatusRow{static_cast<int>(from.Integer(3)), from.Bytes(4)}};
  return row.definition.size() + row.status.body.size();
}

size_t Read(const SqlRow& from, StatusRow& row) {
  row = {static_cast<int>(from.Integer(0)), from.Bytes(1)};
  return row.body.size();
}

size_t Read(const SqlRow& from, TrialRow& row) {
  row = {from.Integer(0), static_cast<int>(from.Integer(1)), from.Integer(2) != 0,
         from.IsNull(3) ? std::nullopt : std::optional(from.Real(3)), from.Bytes(4)};
  return row.body.size();
}

size_t Read(const SqlRow& from, EventRow& row) {
  row = {from.Integer(0), from.IsNull(1) ? std::nullopt : std::optional(from.Integer(1)),
         from.Bytes(2)};
  return row.body.size();
}

size_t Read(const SqlRow& from, RequestRow& row) {
  row = {from.Integer(0), from.Integer(1)};
  return sizeof row;
}

size_t Read(const SqlRow& from, std::string& row) {
  row = from.Bytes(0);
  return row.size();
}

// " AND ..." for each condition. The operands are appended to `arguments`.
std::string ConditionSql(const std::vector<Condition>& conditions,
                         std::vector<SqlValue>& arguments) {
  constexpr std::array kColumns = {"id", "state", "value"};
  constexpr std::array kComparisons = {"=", "!=", "<", "<=", ">", ">="};
  std::string sql;
  for (const Condition& condition : conditions) {
    absl::StrAppend(&sql, " AND ", kColumns.at(static_cast<size_t>(condition.column)),
                    kComparisons.at(static_cast<size_t>(condition.comparison)), "?");
    arguments.emplace_back(condition.operand);
  }
  return sql;
}

absl::Status Delete(SessionKey session, SqliteConnection& from) {
  for (const char* sql :
       {"DELETE FROM sessions WHERE key = ?", "DELETE FROM statuses WHERE session = ?",
        "DELETE FROM snapshots WHERE session = ?", "REPLACE INTO deleted_sessions VALUES (?)"}) {
    NATGRAD_RETURN_IF_ERROR(from.Run(sql, {session}));
  }
  return absl::OkStatus();
}

absl::Status Apply(const Change& change, SqliteConnection& to) {
  const SessionKey session = change.session;
  if (change.deletion) return Delete(session, to);
  if (change.creation) {
    NATGRAD_RETURN_IF_ERROR(
        to.Run("INSERT INTO sessions VALUES (?, ?, ?)",
               {session, change.creation->id, Blob{change.creation->definition}}));
  }
  if (change.status) {
    NATGRAD_RETURN_IF_ERROR(to.Run("REPLACE INTO statuses VALUES (?, ?, ?)",
                                   {session, change.status->state, Blob{change.status->body}}));
  }
  for (const TrialRow& trial : change.trials) {
    NATGRAD_RETURN_IF_ERROR(
        to.Run("INSERT INTO trials VALUES (?1, ?2, ?3, ?4, ?5, ?6) "
               "ON CONFLICT DO UPDATE SET state = ?3, open = ?4, value = ?5, body = ?6",
               {session, trial.id, trial.state, int64_t{trial.open}, OrNull(trial.value),
                Blob{trial.body}}));
  }
  if (const auto& event = change.event) {
    NATGRAD_RETURN_IF_ERROR(
        to.Run("INSERT INTO events VALUES (?, ?, ?, ?)",
               {session, event->revision, OrNull(event->request_hash), Blob{event->body}}));
  }
  if (change.snapshot) {
    return to.Run("REPLACE INTO snapshots VALUES (?, ?)", {session, Blob{*change.snapshot}});
  }
  return absl::OkStatus();
}

// Removes some of what deleted sessions left behind, and returns whether there may be more.
absl::StatusOr<bool> PurgeSome(SqliteConnection& connection) {
  for (const char* table : {"trials", "events"}) {
    NATGRAD_RETURN_IF_ERROR(
        connection.Run(absl::StrCat("DELETE FROM ", table, " WHERE rowid IN (SELECT rowid FROM ",
                                    table, " WHERE session IN deleted_sessions LIMIT ?)"),
                       {kRowsPerPurge}));
    if (connection.changed_rows() == kRowsPerPurge) return true;
  }
  NATGRAD_RETURN_IF_ERROR(connection.Run("DELETE FROM deleted_sessions"));
  return false;
}

struct SharedConnection {
  std::mutex mutex;
  std::unique_ptr<SqliteConnection> connection;  // Guarded by mutex.
};

class SqliteStore final : public Store {
 public:
  absl::Status Open(const std::string& path, const SqliteOptions& options,
                    std::unique_ptr<FolderLock> lock) {
    lock_ = std::move(lock);
    NATGRAD_ASSIGN_OR_RETURN(writer_.connection, SqliteConnection::Open(path, options.vfs));
    NATGRAD_RETURN_IF_ERROR(MigrateSchema(*writer_.connection));
    NATGRAD_RETURN_IF_ERROR(writer_.connection->RunScript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = FAST;"
        "PRAGMA journal_size_limit = 67108864"));
    readers_ = std::vector<SharedConnection>(options.folder ? kReaders : 0);
    for (SharedConnection& reader : readers_) {
      NATGRAD_ASSIGN_OR_RETURN(reader.connection, SqliteConnection::Open(path, options.vfs));
    }
    return absl::OkStatus();
  }

  WriteId Write(Change change) override { return commits_.Write(std::move(change)); }
  absl::Status Await(WriteId write) override { return commits_.Await(write); }
  absl::Status health() const override { return commits_.health(); }

  absl::StatusOr<std::optional<SessionRow>> FindSession(const std::string& id) override {
    return Find<SessionRow>(absl::StrCat(kSelectSessions, " WHERE id = ?"), {id});
  }

  absl::StatusOr<std::optional<StatusRow>> FindStatus(SessionKey session) override {
    return Find<StatusRow>("SELECT state, body FROM statuses WHERE session = ?", {session});
  }

  absl::StatusOr<Page<SessionRow>> ListSessions(const std::string& after_id,
                                                const std::vector<Condition>& conditions,
                                                PageLimit limit) override {
    std::vector<SqlValue> arguments = {after_id};
    const std::string sql = absl::StrCat(kSelectSessions, " WHERE id > ?",
                                         ConditionSql(conditions, arguments), " ORDER BY id");
    return List<SessionRow>(sql, arguments, limit);
  }

  absl::StatusOr<std::optional<TrialRow>> FindTrial(SessionKey session, int64_t id) override {
    return Find<TrialRow>(absl::StrCat(kSelectTrials, " WHERE session = ? AND id = ?"),
                          {session, id});
  }

  absl::StatusOr<Page<TrialRow>> ListTrials(SessionKey session, int64_t after_id,
                                            const std::vector<Condition>& conditions,
                                            PageLimit limit) override {
    std::vector<SqlValue> arguments = {session, after_id};
    const std::string sql = absl::StrCat(kSelectTrials, " WHERE session = ? AND id > ?",
                                         ConditionSql(conditions, arguments), " ORDER BY id");
    return List<TrialRow>(sql, arguments, limit);
  }

  absl::StatusOr<std::vector<TrialRow>> ListOpenTrials(SessionKey session) override {
    return ListAll<TrialRow>(
        absl::StrCat(kSelectTrials, " INDEXED BY open_trials WHERE session = ? AND open"),
        {session});
  }

  absl::StatusOr<Page<EventRow>> ListEvents(SessionKey session, int64_t after_revision,
                                            PageLimit limit) override {
    return List<EventRow>(
        "SELECT revision, request_hash, body FROM events WHERE session = ? AND revision > ? "
        "ORDER BY revision",
        {session, after_revision}, limit);
  }

  absl::StatusOr<std::vector<RequestRow>> ListRequests(SessionKey session,
                                                       int64_t after_revision) override {
    return ListAll<RequestRow>(
        "SELECT revision, request_hash FROM events WHERE session = ? AND revision > ? "
        "AND request_hash IS NOT NULL ORDER BY revision",
        {session, after_revision});
  }

  absl::StatusOr<std::optional<std::string>> FindSnapshot(SessionKey session) override {
    return Find<std::string>("SELECT body FROM snapshots WHERE session = ?", {session});
  }

 private:
  absl::Status Commit(const std::vector<Change>& changes) {
    const std::lock_guard lock(writer_.mutex);
    SqliteConnection& connection = *writer_.connection;
    return connection.Transact([&]() -> absl::Status {
      for (const Change& change : changes) {
        NATGRAD_RETURN_IF_ERROR(Apply(change, connection));
        purging_ |= change.deletion;
      }
      if (purging_) {
        NATGRAD_ASSIGN_OR_RETURN(purging_, PurgeSome(connection));
      }
      return absl::OkStatus();
    });
  }

  // An idle reader if there is one, so that a long scan holds up no short read.
  std::pair<SqliteConnection*, std::unique_lock<std::mutex>> TakeReader() {
    for (SharedConnection& reader : readers_) {
      std::unique_lock lock(reader.mutex, std::try_to_lock);
      if (lock) return {reader.connection.get(), std::move(lock)};
    }
    SharedConnection& busy = readers_.empty() ? writer_ : readers_[next_reader_++ % kReaders];
    return {busy.connection.get(), std::unique_lock(busy.mutex)};
  }

  template <typename Row>
  absl::StatusOr<Page<Row>> List(std::string_view sql, const std::vector<SqlValue>& arguments,
                                 PageLimit limit) {
    Page<Row> page;
    size_t bytes = 0;
    const auto [reader, lock] = TakeReader();
    NATGRAD_RETURN_IF_ERROR(reader->Query(sql, arguments, [&](const SqlRow& from) {
      Row row;
      bytes += Read(from, row);
      page.more = page.rows.size() == limit.rows || (bytes > limit.bytes && !page.rows.empty());
      if (!page.more) page.rows.push_back(std::move(row));
      return !page.more;
    }));
    return page;
  }

  template <typename Row>
  absl::StatusOr<std::vector<Row>> ListAll(std::string_view sql,
                                           const std::vector<SqlValue>& arguments) {
    NATGRAD_ASSIGN_OR_RETURN(Page<Row> page, List<Row>(sql, arguments, kWholeResult));
    return std::move(page.rows);
  }

  template <typename Row>
  absl::StatusOr<std::optional<Row>> Find(std::string_view sql,
                                          const std::vector<SqlValue>& arguments) {
    NATGRAD_ASSIGN_OR_RETURN(std::vector<Row> rows, ListAll<Row>(sql, arguments));
    return rows.empty() ? std::nullopt : std::optional(std::move(rows.front()));
  }

  std::unique_ptr<FolderLock> lock_;  // First, so that it is the last to go.
  SharedConnection writer_;
  bool purging_ = true;  // Deleted sessions may have rows left. Guarded by writer_.mutex.
  std::vector<SharedConnection> readers_;
  std::atomic<size_t> next_reader_ = 0;
  GroupCommit commits_{[this](const std::vector<Change>& changes) { return Commit(changes); }};
};

}  // namespace

absl::StatusOr<std::unique_ptr<Store>> OpenSqliteStore(const SqliteOptions& options) {
  std::unique_ptr<FolderLock> lock;
  std::string path = ":memory:";
  if (options.folder) {
    NATGRAD_ASSIGN_OR_RETURN(lock, FolderLock::Acquire(*options.folder));
    // Absolute, or SQLite would read a folder named "file:..." as a URI.
    path = std::filesystem::absolute(*options.folder / kDatabaseFileName);
  }
  auto store = std::make_unique<SqliteStore>();
  const absl::Status status = store->Open(path, options, std::move(lock));
  if (status.ok()) return store;
  return absl::Status(status.code(), absl::StrCat(path, " cannot be opened: ", status.message()));
}

}  // namespace natgrad::server
