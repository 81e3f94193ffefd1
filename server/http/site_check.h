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

  absl::Status Check(const HttpRequest& request) const;

 private:
  bool IsOwnHost(const std::string& host, const HttpRequest& request) const;
  bool IsOwnOrigin(const std::string& origin, const std::string& host) const;

  // In lower case.
  std::set<std::string> names_;
  std::set<std::string> public_hosts_;
};

}  // namespace natgrad::server
