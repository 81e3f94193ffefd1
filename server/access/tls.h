// Loads and checks the TLS files that both transports use.
#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "server/access/options.h"

struct ssl_ctx_st;

namespace natgrad::server {

// A server's certificate chain and key, and the authorities of its clients, as PEM text.
struct Tls {
  // Returns nullopt if no file is named. An error names the flag and the file at fault.
  static absl::StatusOr<std::optional<Tls>> Load(const TlsFiles& files);

  // Sets up an OpenSSL context for HTTP. A client's certificate is verified if one is sent, but the
  // handshake does not demand one, so that health checks can do without. The HTTP server demands it
  // for all other requests.
  absl::Status Configure(ssl_ctx_st& context) const;

  TlsFiles files;
  std::string chain;
  std::string key;
  std::string client_ca;  // Empty: clients need no certificate.
};

}  // namespace natgrad::server
