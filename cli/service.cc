#include "cli/service.h"

#include <cstdlib>
#include <filesystem>
#include <utility>

#include "base/field_error.h"
#include "base/status_macros.h"
#include "cli/embedded.h"
#include "client/cpp/text.h"

namespace natgrad::cli {
namespace {

constexpr absl::Duration kRetryTimeout = absl::Seconds(30);

// A server would make a new store in a mistyped folder, and report that it has no sessions.
absl::Status RequireStore(const std::filesystem::path& data) {
  std::error_code ignored;
  if (std::filesystem::exists(data / "natgrad.db", ignored)) return absl::OkStatus();
  return FieldError("--data", data.string() + " holds no natgrad store");
}

}  // namespace

absl::StatusOr<Service> OpenService(const Arguments& arguments) {
  NATGRAD_RETURN_IF_ERROR(RequireUtf8("SESSION", arguments.session));
  NATGRAD_RETURN_IF_ERROR(RequireUtf8("--filter", arguments.filter));
  NATGRAD_RETURN_IF_ERROR(RequireUtf8("--name", arguments.name.value_or("")));
  std::unique_ptr<server::Server> embedded;
  if (arguments.data) {
    NATGRAD_RETURN_IF_ERROR(RequireStore(*arguments.data));
    NATGRAD_ASSIGN_OR_RETURN(embedded,
                             StartServer({.store = {.data = arguments.data}}, Logging::kWarnings));
  }
  NATGRAD_ASSIGN_OR_RETURN(
      client::Client client,
      Connect(embedded ? embedded->address() : arguments.server,
              {.worker = arguments.name.value_or(""), .retry_timeout = kRetryTimeout}));
  return Service{std::move(embedded), std::move(client)};
}

absl::StatusOr<client::Client> Connect(const std::string& address, client::ClientOptions options) {
  if (const char* token = std::getenv("NATGRAD_TOKEN")) options.token = token;
  return client::Client::Connect(address, std::move(options));
}

absl::Status RequireUtf8(const std::string& flag, const std::string& text) {
  return client::ValidUtf8(text) == text ? absl::OkStatus() : FieldError(flag, "must be UTF-8");
}

}  // namespace natgrad::cli
