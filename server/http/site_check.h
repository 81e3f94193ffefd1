// Protection against cross-site requests and DNS rebinding.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/http/message.h"

namespace natgrad::server {

// Keeps a page of another site from using a browser to reach this server.
class SiteCheck {
 public:
  // `public_hosts` are NAME or NAME:PORT, as a browser's address bar has them.
  static absl::StatusOr<SiteCheck> For(const std::string& listen_host,
                                       const std::vector<std::string>& public_hosts);

  // Refuses a request whose Host, Origin or Sec-Fetch headers show that it comes from another site.
  absl::Status Check(const HttpRequest& request) const;

 private:
  bool IsOwnHost(const std::string& host, const HttpRequest& request) const;
  bool IsOwnOrigin(const std::string& origin, const std::string& host) const;

  // The server's own host names, and the hosts given with --http-host, all in lower case.
  std::set<std::string> names_;
  std::set<std::string> public_hosts_;
};

}  // namespace natgrad::server
