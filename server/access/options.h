// The settings that decide who may reach a server.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace natgrad::server {

// Paths of PEM files. All empty: no TLS.
struct TlsFiles {
  std::string cert;
  std::string key;
  // If set, clients need a certificate that one of these authorities signed.
  std::string client_ca;
};

// docs/reference/access.md describes these options under the names of their flags.
struct AccessOptions {
  bool AdmitsOnlyOwnUser() const { return !token_file && !allow_anonymous; }

  // If unset, every caller who is let in is the operator.
  std::optional<std::string> token_file;
  bool make_token = false;
  // An operator's token in addition to those of the file, for a client in the server's own process.
  std::string own_token;
  bool allow_anonymous = false;
  TlsFiles tls;
  std::vector<std::string> http_hosts;
  // The most calls a second in each project, or 0 for no limit.
  int max_request_rate = 200'000;
};

}  // namespace natgrad::server
