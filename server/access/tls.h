#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "server/access/options.h"

struct ssl_ctx_st;

namespace natgrad::server {

// A server's certificate chain and key, and the authorities of its clients, as PEM text.
struct Tls {
  // Unset if no file is named. An error names the flag and the file at fault.
  static absl::StatusOr<std::optional<Tls>> Load(const TlsFiles& files);

  // A client's certificate is verified if it comes, but the handshake does not demand one.
  absl::Status Configure(ssl_ctx_st& context) const;

  TlsFiles files;
  std::string chain;
  std::string key;
  std::string client_ca;  // Empty: clients need no certificate.
};

}  // namespace natgrad::server
