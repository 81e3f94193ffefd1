#include "server/http/message.h"

#include "absl/strings/str_cat.h"
#include "base/retry_hint.h"
#include "server/json/json.h"

namespace natgrad::server {

std::string HttpRequest::Header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

HttpResponse Refusal(const absl::Status& error, int http_status) {
  HttpResponse response{.status = http_status, .body = PrintError(error, http_status)};
  if (absl::IsUnauthenticated(error)) response.headers["WWW-Authenticate"] = "Bearer";
  if (const auto delay = RetryHintOf(error)) {
    response.headers["Retry-After"] =
        absl::StrCat(std::chrono::ceil<std::chrono::seconds>(*delay).count());
  }
  return response;
}

HttpResponse Refusal(const absl::Status& error) {
  return Refusal(error, HttpStatusOf(error.code()));
}

}  // namespace natgrad::server
