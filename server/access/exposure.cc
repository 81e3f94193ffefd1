#include "server/access/exposure.h"

#include <arpa/inet.h>
#include <netinet/in.h>
#include <spdlog/spdlog.h>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"

namespace natgrad::server {
namespace {

// Whether `host` is a loopback address or "localhost". No other name counts, since what a name
// resolves to may change.
bool IsLoopback(const std::string& host) {
  in_addr four = {};
  if (inet_pton(AF_INET, host.c_str(), &four) == 1) {
    return ntohl(four.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  }
  in6_addr six = {};
  if (inet_pton(AF_INET6, host.c_str(), &six) == 1) return IN6_IS_ADDR_LOOPBACK(&six);
  return absl::EqualsIgnoreCase(host, "localhost");
}

}  // namespace

absl::Status CheckExposure(const std::string& flag, const std::string& host,
                           const AccessOptions& options) {
  if (IsLoopback(host)) return absl::OkStatus();
  if (options.token_file) {
    if (options.tls.cert.empty()) {
      spdlog::warn("{} {} has no TLS, so tokens cross the network as plain text", flag, host);
    }
  } else if (options.allow_anonymous) {
    spdlog::warn("{} {} needs no token, so whoever reaches it is an admin", flag, host);
  } else {
    return FieldError(flag, absl::StrCat(host,
                                         " is beyond loopback, so it needs --token-file FILE "
                                         "(--make-token writes one), or --allow-anonymous to "
                                         "let anyone read and delete sessions"));
  }
  return absl::OkStatus();
}

}  // namespace natgrad::server
