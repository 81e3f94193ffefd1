#include "server/store/postgres/connect.h"

#include <libpq-fe.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"

namespace natgrad::server {
namespace {

using ConnectionOptions = std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)>;

// Whether a mistake in the URL may have put a password into this option, which errors quote. An
// unescaped "@" or "/" splits a password, and a wrong separator joins it to the option before.
bool MayHoldPassword(std::string_view name, const char* value) {
  if (value == nullptr || name == "password" || name == "sslpassword") return false;
  const bool locates = name == "host" || name == "port" || name == "dbname";
  return (locates && absl::StrContains(value, '@')) ||
         absl::StrContains(absl::AsciiStrToLower(value), "password=");
}

// Refuses a malformed URL before connecting, because libpq's own error would quote the URL and its
// password.
absl::Status CheckUrl(const std::string& url) {
  // An empty URL usually comes from an unset variable. libpq would connect to a default database.
  if (url.empty()) return FieldError("postgres", "is empty");
  const ConnectionOptions options(PQconninfoParse(url.c_str(), nullptr), PQconninfoFree);
  bool readable = options != nullptr;
  for (const PQconninfoOption* option = options.get(); readable && option->keyword; ++option) {
    readable = !MayHoldPassword(option->keyword, option->val);
  }
  if (readable) return absl::OkStatus();
  return FieldError("postgres",
                    "is not a URL such as postgresql://USER:PASSWORD@HOST:5432/DATABASE; "
                    "percent-encode any @, / or % in the password");
}

// Makes one attempt to connect. If `sslmode` is null, the URL's mode applies.
absl::StatusOr<PostgresLink> OpenLink(const std::string& url, PostgresHost host,
                                      const char* sslmode) {
  const bool must_write =
      host == PostgresHost::kWritable && std::getenv("PGTARGETSESSIONATTRS") == nullptr;
  // The URL is given as "dbname". Its settings override the entries before that one, and the
  // entries after it override the URL's. The timeouts were not tuned: shorter ones notice a lost
  // host sooner, and give up on a slow network more often.
  const auto entries = std::to_array<std::pair<const char*, const char*>>({
      {"connect_timeout", "5"},
      {"keepalives_idle", "10"},
      {"keepalives_interval", "3"},
      {"keepalives_count", "3"},
      {"tcp_user_timeout", "20000"},
      {"fallback_application_name", "natgrad"},
      {"target_session_attrs", must_write ? "read-write" : nullptr},
      {"dbname", url.c_str()},
      {"client_encoding", "UTF8"},
      {"sslmode", sslmode},
      {nullptr, nullptr},
  });
  std::vector<const char*> keys;
  std::vector<const char*> values;
  for (const auto& [key, value] : entries) {
    keys.push_back(key);
    values.push_back(value);
  }
  PostgresLink link{{PQconnectdbParams(keys.data(), values.data(), /*expand_dbname=*/1), PQfinish}};
  PGconn* handle = link.handle.get();
  if (PQstatus(handle) != CONNECTION_OK) return PostgresError(PQerrorMessage(handle));
  // By default libpq prints notices to standard error, bypassing the log.
  PQsetNoticeProcessor(handle, [](void*, const char*) {}, nullptr);
  return link;
}

// Whether the connection is unencrypted under libpq's default mode, "prefer", which falls back to
// plain text after any failure of TLS.
bool PrefersTlsButLacksIt(PGconn* handle) {
  if (PQsslInUse(handle) != 0 || PQgssEncInUse(handle) != 0) return false;
  const ConnectionOptions options(PQconninfo(handle), PQconninfoFree);
  for (const PQconninfoOption* option = options.get(); option && option->keyword; ++option) {
    if (std::string_view(option->keyword) == "sslmode") {
      return option->val != nullptr && std::string_view(option->val) == "prefer";
    }
  }
  return false;
}

}  // namespace

absl::StatusOr<PostgresLink> ConnectToPostgres(const std::string& url, PostgresHost host) {
  NATGRAD_RETURN_IF_ERROR(CheckUrl(url));
  NATGRAD_ASSIGN_OR_RETURN(PostgresLink link, OpenLink(url, host, /*sslmode=*/nullptr));
  PGconn* handle = link.handle.get();
  const std::unique_ptr<PGresult, decltype(&PQclear)> facts(
      PQexec(handle,
             "SELECT pg_backend_pid(), "
             "inet_client_addr() IS NOT NULL AND current_setting('ssl')::bool"),
      PQclear);
  if (PQntuples(facts.get()) != 1) return PostgresError(PQerrorMessage(handle));
  // A pooler reports an invented process id to its clients, which differs from the backend's.
  link.through_pooler = absl::StrCat(PQbackendPID(handle)) != PQgetvalue(facts.get(), 0, 0);
  const bool offers_tls = !link.through_pooler && *PQgetvalue(facts.get(), 0, 1) == 't';
  if (!offers_tls || !PrefersTlsButLacksIt(handle)) return link;

  absl::StatusOr<PostgresLink> encrypted = OpenLink(url, host, "require");
  if (encrypted.ok()) return encrypted;
  return absl::UnavailableError(
      absl::StrCat(encrypted.status().message(),
                   "; the database offers TLS, so plain text needs sslmode=disable in the URL"));
}

absl::Status PostgresError(absl::string_view message) {
  std::string line(absl::StripAsciiWhitespace(message));
  std::ranges::replace_if(line, [](char byte) { return !absl::ascii_isprint(byte); }, ' ');
  absl::RemoveExtraAsciiWhitespace(&line);
  return absl::UnavailableError("PostgreSQL: " + line);
}

}  // namespace natgrad::server
