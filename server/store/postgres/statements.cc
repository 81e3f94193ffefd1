#include "server/store/postgres/statements.h"

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "server/store/sql_writes.h"

namespace natgrad::server {

PostgresReader::PostgresReader()
    : SqlReader({.open_trials = "trials",
                 .in_list = "= ANY (translate($2, '[]', '{}')::bigint[])",
                 .find_table =
                     "SELECT tablename::text FROM pg_tables WHERE schemaname = 'natgrad' AND "
                     "tablename::text = $1"}) {}

absl::Status PostgresReader::QueryOn(PostgresConnection& connection, const SqlQuery& query,
                                     const RowVisitor& visit) {
  if (!query.limit) return connection.Query(query.sql, query.arguments, visit);
  // libpq receives a whole result before any row can be read, so the query itself must apply the
  // page's limits. It returns one row beyond the page, which shows that there are more.
  std::vector<SqlValue> arguments = query.arguments;
  arguments.emplace_back(int64_t{query.limit->rows} + 1);
  arguments.emplace_back(static_cast<int64_t>(std::min<size_t>(query.limit->bytes, INT64_MAX)));
  const std::string sql = absl::StrCat(
      "SELECT * FROM (SELECT *, row_number() OVER earlier AS nth, sum(", query.row_bytes,
      ") OVER earlier AS bytes FROM (", query.sql, " LIMIT $", arguments.size() - 1,
      ") AS rows WINDOW earlier AS (ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)) AS sized "
      "WHERE nth <= 2 OR bytes <= $",
      arguments.size());
  return connection.Query(sql, arguments, visit);
}

absl::Status SendChanges(std::span<const Change> changes, PostgresConnection& to) {
  return WriteChanges(changes, to, [&to](SessionKey deleted) {
    NATGRAD_RETURN_IF_ERROR(to.Run("DELETE FROM trials WHERE session = $1", {deleted}));
    NATGRAD_RETURN_IF_ERROR(to.Run("DELETE FROM attachments WHERE session = $1", {deleted}));
    NATGRAD_RETURN_IF_ERROR(to.Run("DELETE FROM measurements WHERE session = $1", {deleted}));
    return to.Run("DELETE FROM events WHERE session = $1", {deleted});
  });
}

}  // namespace natgrad::server
