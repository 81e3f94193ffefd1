#include "server/store/postgres/connection.h"

#include <endian.h>
#include <libpq-fe.h>
#include <poll.h>

#include <array>
#include <bit>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"

namespace natgrad::server {
namespace {

// The most prepared statements that a connection keeps, since filters can produce any number of
// different queries. Further ones are parsed at each use. The number was not tuned.
constexpr size_t kMaxPostgresStatements = 128;
// libpq's code for the binary format of arguments and results.
constexpr int kBinary = 1;

// KeepAlive skips a transaction that had an answer this recently. The time is well below the ten
// seconds after which the database ends a silent transaction.
constexpr std::chrono::seconds kSilenceBeforeKeepAlive(2);

// Applies the store's settings. With $1 = 1 they last for the transaction, and with $1 = 0 for the
// connection.
constexpr char kSettings[] = R"sql(
  SELECT set_config(name, value, $1 = 1) FROM (VALUES
    ('search_path', 'natgrad'),
    -- A commit waits for the disk and for synchronous standbys, whatever the database's default.
    ('synchronous_commit',
      CASE current_setting('synchronous_commit') WHEN 'remote_apply' THEN 'remote_apply'
      ELSE 'on' END),
    -- A replica that hangs or is cut off loses its locks after ten seconds. One of its statements
    -- may be granted a lock just before that, which makes twenty.
    ('idle_in_transaction_session_timeout', '10s'), ('tcp_user_timeout', '9s'),
    ('tcp_keepalives_idle', '3'), ('tcp_keepalives_interval', '2'), ('tcp_keepalives_count', '3'),
    -- Only a wait is limited: a large session's statement would time out on every try.
    ('lock_timeout', '30s'), ('statement_timeout', '0'),
    -- Every query has an index, also while the tables are too small for a plan to prefer it.
    ('enable_seqscan', 'off'), ('jit', 'off'),
    ('client_min_messages', 'error')) AS settings (name, value))sql";

using PostgresResult = std::unique_ptr<PGresult, decltype(&PQclear)>;

// Arguments in PostgreSQL's binary form.
class WireArguments {
 public:
  explicit WireArguments(std::span<const SqlValue> arguments) {
    numbers_.reserve(arguments.size());
    for (const SqlValue& argument : arguments) std::visit([this](auto one) { Add(one); }, argument);
    formats.assign(arguments.size(), kBinary);
  }

  std::vector<Oid> types;
  std::vector<const char*> values;
  std::vector<int> lengths;
  std::vector<int> formats;

 private:
  // The OIDs of PostgreSQL's built-in types.
  enum Type : uint16_t { kInferred = 0, kBytea = 17, kInt8 = 20, kText = 25, kFloat8 = 701 };

  void Add(std::nullptr_t) { Add(kInferred, nullptr, 0); }
  void Add(int64_t number) { AddNumber(kInt8, number); }
  void Add(double number) { AddNumber(kFloat8, std::bit_cast<uint64_t>(number)); }
  void Add(std::string_view text) { Add(kText, text.empty() ? "" : text.data(), text.size()); }
  void Add(Blob blob) {
    Add(kBytea, blob.bytes.empty() ? "" : blob.bytes.data(), blob.bytes.size());
  }

  void AddNumber(Type type, uint64_t bits) {
    Add(type, reinterpret_cast<const char*>(&numbers_.emplace_back(htobe64(bits))), sizeof bits);
  }

  void Add(Type type, const char* value, size_t length) {
    types.push_back(type);
    values.push_back(value);
    lengths.push_back(length);
  }

  std::vector<uint64_t> numbers_;
};

class PostgresRow final : public SqlRow {
 public:
  PostgresRow(const PGresult* result, int row) : result_(result), row_(row) {}

  bool IsNull(int column) const override { return PQgetisnull(result_, row_, column) != 0; }
  int64_t Integer(int column) const override { return static_cast<int64_t>(Bits(column)); }
  double Real(int column) const override { return std::bit_cast<double>(Bits(column)); }
  std::string Bytes(int column) const override {
    return {PQgetvalue(result_, row_, column),
            static_cast<size_t>(PQgetlength(result_, row_, column))};
  }

 private:
  uint64_t Bits(int column) const {
    uint64_t bits = 0;
    if (PQgetlength(result_, row_, column) == sizeof bits) {
      std::memcpy(&bits, PQgetvalue(result_, row_, column), sizeof bits);
    }
    return be64toh(bits);
  }

  const PGresult* result_;
  int row_;
};

PostgresConnection::DatabaseFault DatabaseFaultOf(const PGresult* failure) {
  using DatabaseFault = PostgresConnection::DatabaseFault;
  const char* field = PQresultErrorField(failure, PG_DIAG_SQLSTATE);
  const std::string_view code = field != nullptr ? field : "";
  // SQLSTATE 25006 is read_only_sql_transaction, and 53100 is disk_full.
  if (code == "25006") return DatabaseFault::kReadOnly;
  return code == "53100" ? DatabaseFault::kDiskFull : DatabaseFault::kNone;
}

}  // namespace

absl::StatusOr<std::unique_ptr<PostgresConnection>> PostgresConnection::Open(const std::string& url,
                                                                             PostgresHost host) {
  NATGRAD_ASSIGN_OR_RETURN(PostgresLink link, ConnectToPostgres(url, host));
  if (PQenterPipelineMode(link.handle.get()) != 1) {
    return PostgresError(PQerrorMessage(link.handle.get()));
  }
  std::unique_ptr<PostgresConnection> connection(new PostgresConnection(std::move(link)));
  if (!connection->through_pooler()) connection->SendSettings();
  NATGRAD_RETURN_IF_ERROR(connection->Finish());
  return connection;
}

absl::Status PostgresConnection::Begin(std::string_view mode) {
  const std::lock_guard lock(mutex_);
  // An isolation level must come before any query, and so before the settings.
  SendStatement("BEGIN " + std::string(mode), {});
  if (through_pooler()) SendSettings();
  return error_;
}

absl::Status PostgresConnection::Run(std::string_view sql,
                                     std::initializer_list<SqlValue> arguments) {
  const std::lock_guard lock(mutex_);
  Send(sql, arguments);
  return error_;
}

absl::Status PostgresConnection::Query(std::string_view sql, std::span<const SqlValue> arguments,
                                       const RowVisitor& visit) {
  const std::lock_guard lock(mutex_);
  Send(sql, arguments);
  return Collect(&visit);
}

absl::Status PostgresConnection::Finish() {
  const std::lock_guard lock(mutex_);
  return Collect(nullptr);
}

void PostgresConnection::KeepAlive() {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || BetweenTransactions()) return;
  if (std::chrono::steady_clock::now() - last_answer_ < kSilenceBeforeKeepAlive) return;
  SendStatement("SELECT 1", {});
  // The connection's user gets any error from its next call.
  Collect(nullptr).IgnoreError();
}

bool PostgresConnection::Reusable() {
  const std::lock_guard lock(mutex_);
  // The database sends to an idle connection only when closing it, so a readable socket is dead.
  pollfd socket{.fd = PQsocket(handle()), .events = POLLIN};
  return error_.ok() && BetweenTransactions() && poll(&socket, 1, 0) == 0;
}

PostgresConnection::DatabaseFault PostgresConnection::database_fault() const {
  const std::lock_guard lock(mutex_);
  return database_fault_;
}

bool PostgresConnection::BetweenTransactions() const {
  return unanswered_ == 0 && PQtransactionStatus(handle()) == PQTRANS_IDLE;
}

void PostgresConnection::Send(std::string_view sql, std::span<const SqlValue> arguments) {
  // Without Begin, all statements up to the next Collect are one transaction.
  if (through_pooler() && BetweenTransactions()) SendSettings();
  SendStatement(sql, arguments);
}

void PostgresConnection::SendSettings() {
  const std::array<SqlValue, 1> for_transaction = {int64_t{through_pooler()}};
  SendStatement(kSettings, for_transaction);
}

void PostgresConnection::SendStatement(std::string_view sql, std::span<const SqlValue> arguments) {
  if (!error_.ok()) return;
  const WireArguments wire(arguments);
  const int count = arguments.size();
  std::string key(sql);
  for (const SqlValue& argument : arguments) key += static_cast<char>(argument.index());
  auto statement = statements_.find(key);
  if (statement == statements_.end()) {
    const std::string text(sql);
    if (through_pooler() || statements_.size() == kMaxPostgresStatements) {
      return NoteSent(PQsendQueryParams(handle(), text.c_str(), count, wire.types.data(),
                                        wire.values.data(), wire.lengths.data(),
                                        wire.formats.data(), kBinary));
    }
    statement = statements_.emplace(key, absl::StrCat("s", statements_.size())).first;
    NoteSent(
        PQsendPrepare(handle(), statement->second.c_str(), text.c_str(), count, wire.types.data()));
  }
  NoteSent(PQsendQueryPrepared(handle(), statement->second.c_str(), count, wire.values.data(),
                               wire.lengths.data(), wire.formats.data(), kBinary));
}

void PostgresConnection::NoteSent(int succeeded) {
  ++unanswered_;
  if (succeeded != 1) error_.Update(PostgresError(PQerrorMessage(handle())));
}

absl::Status PostgresConnection::Collect(const RowVisitor* visit) {
  if (!error_.ok() || unanswered_ == 0) return error_;
  if (PQpipelineSync(handle()) != 1) return error_ = PostgresError(PQerrorMessage(handle()));
  PostgresResult last(nullptr, PQclear);
  for (; unanswered_ > 0; --unanswered_) {
    last.reset(PQgetResult(handle()));
    const ExecStatusType outcome = PQresultStatus(last.get());
    if (outcome != PGRES_COMMAND_OK && outcome != PGRES_TUPLES_OK) {
      database_fault_ = DatabaseFaultOf(last.get());
      const char* primary = PQresultErrorField(last.get(), PG_DIAG_MESSAGE_PRIMARY);
      return error_ = PostgresError(primary != nullptr ? primary : PQerrorMessage(handle()));
    }
    // libpq returns a null result after each statement's results.
    PQclear(PQgetResult(handle()));
  }
  // Outside BEGIN and COMMIT, this is where the statements are committed.
  const PostgresResult end(PQgetResult(handle()), PQclear);
  if (PQresultStatus(end.get()) != PGRES_PIPELINE_SYNC) {
    return error_ = PostgresError(PQerrorMessage(handle()));
  }
  last_answer_ = std::chrono::steady_clock::now();
  for (int row = 0; visit != nullptr && row < PQntuples(last.get()); ++row) {
    if (!(*visit)(PostgresRow(last.get(), row))) break;
  }
  return absl::OkStatus();
}

}  // namespace natgrad::server
