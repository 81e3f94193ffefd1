// The options of Client::Connect.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/time/time.h"

namespace natgrad::client {

// How a connection is encrypted. `ca`, `cert` and `key` are paths of PEM files.
struct TlsOptions {
  // The authorities that may have signed the server's certificate. Empty: the system's.
  std::string ca;
  // This client's certificate and key, for a server that demands one.
  std::string cert;
  std::string key;
  // The name in the server's certificate. Empty: the host of the address.
  std::string server_name;
};

struct ClientOptions {
  // Sent as a bearer token. Empty: none.
  std::string token;
  // Unset: the connection is not encrypted.
  std::optional<TlsOptions> tls;
  // The name that is kept with this client's trials. Empty: anonymous.
  std::string worker;
  // How long the first contact may take.
  absl::Duration connect_timeout = absl::Seconds(5);
  // How long one attempt at a call may take.
  absl::Duration call_timeout = absl::Seconds(60);
  // How long a call is tried again during an outage, or while it is refused for the request rate.
  absl::Duration retry_timeout = absl::Minutes(5);
  // Called, from any thread, with the error when an outage begins and with OK when it ends.
  std::function<void(const absl::Status&)> on_outage;
};

}  // namespace natgrad::client
