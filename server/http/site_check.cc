#include "server/http/site_check.h"

#include <arpa/inet.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <re2/re2.h>
#include <sys/utsname.h>

#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "server/request/excerpt.h"

namespace natgrad::server {
namespace {

// Returns the NAME of a lower-case NAME[:PORT], or nullopt if `host` has another form.
std::optional<std::string> NameOfHost(const std::string& host) {
  static const RE2 form(R"((\[[0-9a-f:.]+\]|[a-z0-9_-]+(?:\.[a-z0-9_-]+)*)\.?(?::\d{1,5})?)");
  std::string name;
  return RE2::FullMatch(host, form, &name) ? std::optional(name) : std::nullopt;
}

absl::Status ForeignSite(const std::string& header, const std::string& value) {
  return FieldError(
      header,
      absl::StrCat("\"", Excerpt(value),
                   "\" is another site; if it is this server, name it with --http-host"),
      absl::StatusCode::kPermissionDenied);
}

// Whether another site's page is loading this URL. Browsers fetch images and scripts without an
// Origin, so the Sec-Fetch headers decide. Following a link to the dashboard is harmless.
bool IsEmbeddedElsewhere(const HttpRequest& request) {
  const std::string site = request.Header("sec-fetch-site");
  if (site != "cross-site" && site != "same-site") return false;
  return request.Header("sec-fetch-dest") != "document" || request.path().starts_with("/v1");
}

}  // namespace

absl::StatusOr<SiteCheck> SiteCheck::For(const std::string& listen_host,
                                         const std::vector<std::string>& public_hosts) {
  utsname machine = {};
  uname(&machine);
  SiteCheck check;
  check.names_ = {"localhost", absl::AsciiStrToLower(listen_host),
                  absl::AsciiStrToLower(machine.nodename)};
  for (const std::string& given : public_hosts) {
    const std::string host = absl::AsciiStrToLower(given);
    const std::optional<std::string> name = NameOfHost(host);
    if (!name) return FieldError("--http-host", "\"" + given + "\" is not NAME or NAME:PORT");
    check.names_.insert(*name);
    check.public_hosts_.insert(host);
  }
  return check;
}

absl::Status SiteCheck::Check(const HttpRequest& request) const {
  const std::string host = absl::AsciiStrToLower(request.Header("host"));
  // A request without a Host header is let through, since browsers always send one.
  if (request.headers.contains("host") && !IsOwnHost(host, request))
    return ForeignSite("Host", host);
  const std::string origin = absl::AsciiStrToLower(request.Header("origin"));
  if (request.headers.contains("origin") && !IsOwnOrigin(origin, host))
    return ForeignSite("Origin", origin);
  if (IsEmbeddedElsewhere(request)) {
    return absl::PermissionDeniedError("a page of another site may not use this server");
  }
  return absl::OkStatus();
}

bool SiteCheck::IsOwnHost(const std::string& host, const HttpRequest& request) const {
  const std::optional<std::string> name = NameOfHost(host);
  if (!name) return false;
  // An IP address is always accepted: DNS rebinding works only through a name.
  in_addr address = {};
  if (name->starts_with('[') || inet_pton(AF_INET, name->c_str(), &address) == 1) return true;
  if (names_.contains(*name)) return true;
  return request.tls != nullptr && X509_check_host(SSL_get_certificate(request.tls), name->data(),
                                                   name->size(), 0, nullptr) == 1;
}

bool SiteCheck::IsOwnOrigin(const std::string& origin, const std::string& host) const {
  static const RE2 form("https?://(.+)");
  std::string page_host;
  // A proxy may have replaced the Host header, so the public hosts count too.
  return RE2::FullMatch(origin, form, &page_host) &&
         (page_host == host || public_hosts_.contains(page_host));
}

}  // namespace natgrad::server
