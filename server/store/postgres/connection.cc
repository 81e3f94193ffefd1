#include "server/store/postgres/connection.h"

#include <endian.h>
#include <libpq-fe.h>
#include <poll.h>

#include <array>
#include <bit>
#include <cstring>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"

namespace natgrad::server {
namespace {

// Filters give queries many shapes. Past this many, they are parsed each time.
constexpr size_t kMaxPostgresStatements = 128;
constexpr int kBinary = 1;

// A database that is set to acknowledge before its sync must not do so here. A replica that hangs
// or is cut off must not keep its locks. Every query has an index, also while the tables are too
// small for a plan to prefer it.
constexpr char kSettings[] = R"sql(
  SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') = 'off';
  SET search_path = natgrad; SET default_transaction_isolation = 'read committed';
  SET lock_timeout = '30s'; SET idle_in_transaction_session_timeout = '5min';
  SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 3; SET tcp_keepalives_count = 3;
  SET enable_seqscan = off; SET jit = off; SET client_min_messages = error)sql";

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

// Whatever the cause, a client should keep its result and try again.
absl::Status PostgresError(absl::string_view message) {
  std::string line(absl::StripAsciiWhitespace(message));
  std::ranges::replace_if(line, [](char byte) { return !absl::ascii_isprint(byte); }, ' ');
  absl::RemoveExtraAsciiWhitespace(&line);
  return absl::UnavailableError("PostgreSQL: " + line);
}

// libpq's own complaints quote the text. So does its search for a host, when a password with an
// unescaped "@" or "/" has been split.
absl::Status CheckUrl(const std::string& url) {
  // As from an unset variable. libpq would choose a database of its own.
  if (url.empty()) return FieldError("postgres", "is empty");
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(
      PQconninfoParse(url.c_str(), nullptr), PQconninfoFree);
  bool readable = options != nullptr;
  for (const PQconninfoOption* option = options.get(); readable && option->keyword; ++option) {
    const std::string_view name = option->keyword;
    const bool locates = name == "host" || name == "port" || name == "dbname";
    readable = !locates || option->val == nullptr || !absl::StrContains(option->val, '@');
  }
  if (readable) return absl::OkStatus();
  return FieldError("postgres",
                    "is not a URL such as postgresql://USER:PASSWORD@HOST:5432/DATABASE; "
                    "percent-encode any @, / or % in the password");
}

}  // namespace

absl::StatusOr<std::unique_ptr<PostgresConnection>> PostgresConnection::Open(
    const std::string& url) {
  NATGRAD_RETURN_IF_ERROR(CheckUrl(url));
  // What the URL sets replaces the entries before it.
  constexpr std::array<const char*, 9> kKeys = {
      "connect_timeout",  "keepalives_idle",  "keepalives_interval",
      "keepalives_count", "tcp_user_timeout", "fallback_application_name",
      "dbname",           "client_encoding",  nullptr};
  const std::array<const char*, 9> values = {"5",       "10",        "3",    "3",    "20000",
                                             "natgrad", url.c_str(), "UTF8", nullptr};
  PGconn* raw = PQconnectdbParams(kKeys.data(), values.data(), /*expand_dbname=*/1);
  std::unique_ptr<PostgresConnection> connection(new PostgresConnection(raw));
  if (PQstatus(raw) != CONNECTION_OK) return PostgresError(PQerrorMessage(raw));
  // Or libpq would print them past the log.
  PQsetNoticeProcessor(raw, [](void*, const char*) {}, nullptr);
  const PostgresResult set(PQexec(raw, kSettings), PQclear);
  if (PQresultStatus(set.get()) != PGRES_COMMAND_OK || PQenterPipelineMode(raw) != 1) {
    return PostgresError(PQerrorMessage(raw));
  }
  return connection;
}

PostgresConnection::~PostgresConnection() { PQfinish(connection_); }

absl::Status PostgresConnection::Run(std::string_view sql,
                                     std::initializer_list<SqlValue> arguments) {
  Send(sql, arguments);
  return error_;
}

absl::Status PostgresConnection::Query(std::string_view sql, std::span<const SqlValue> arguments,
                                       const RowVisitor& visit) {
  Send(sql, arguments);
  return Collect(&visit);
}

bool PostgresConnection::Reusable() {
  // An idle connection hears from the database only as it is closed.
  pollfd socket{.fd = PQsocket(connection_), .events = POLLIN};
  return error_.ok() && unanswered_ == 0 && PQtransactionStatus(connection_) == PQTRANS_IDLE &&
         poll(&socket, 1, 0) == 0;
}

void PostgresConnection::Send(std::string_view sql, std::span<const SqlValue> arguments) {
  if (!error_.ok()) return;
  const WireArguments wire(arguments);
  const int count = arguments.size();
  std::string key(sql);
  for (const SqlValue& argument : arguments) key += static_cast<char>(argument.index());
  auto statement = statements_.find(key);
  if (statement == statements_.end()) {
    const std::string text(sql);
    if (statements_.size() == kMaxPostgresStatements) {
      return NoteSent(PQsendQueryParams(connection_, text.c_str(), count, wire.types.data(),
                                        wire.values.data(), wire.lengths.data(),
                                        wire.formats.data(), kBinary));
    }
    statement = statements_.emplace(key, absl::StrCat("s", statements_.size())).first;
    NoteSent(PQsendPrepare(connection_, statement->second.c_str(), text.c_str(), count,
                           wire.types.data()));
  }
  NoteSent(PQsendQueryPrepared(connection_, statement->second.c_str(), count, wire.values.data(),
                               wire.lengths.data(), wire.formats.data(), kBinary));
}

void PostgresConnection::NoteSent(int succeeded) {
  ++unanswered_;
  if (succeeded != 1) error_.Update(PostgresError(PQerrorMessage(connection_)));
}

absl::Status PostgresConnection::Collect(const RowVisitor* visit) {
  if (!error_.ok() || unanswered_ == 0) return error_;
  if (PQpipelineSync(connection_) != 1) return error_ = PostgresError(PQerrorMessage(connection_));
  PostgresResult last(nullptr, PQclear);
  for (; unanswered_ > 0; --unanswered_) {
    last.reset(PQgetResult(connection_));
    const ExecStatusType outcome = PQresultStatus(last.get());
    if (outcome != PGRES_COMMAND_OK && outcome != PGRES_TUPLES_OK) {
      const char* primary = PQresultErrorField(last.get(), PG_DIAG_MESSAGE_PRIMARY);
      return error_ = PostgresError(primary != nullptr ? primary : PQerrorMessage(connection_));
    }
    // A null ends each statement's results.
    PQclear(PQgetResult(connection_));
  }
  // Outside BEGIN and COMMIT, this is where the statements are committed.
  const PostgresResult end(PQgetResult(connection_), PQclear);
  if (PQresultStatus(end.get()) != PGRES_PIPELINE_SYNC) {
    return error_ = PostgresError(PQerrorMessage(connection_));
  }
  for (int row = 0; visit != nullptr && row < PQntuples(last.get()); ++row) {
    if (!(*visit)(PostgresRow(last.get(), row))) break;
  }
  return absl::OkStatus();
}

}  // namespace natgrad::server
