#include "server/http/message.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/retry_hint.h"
#include "server/json/json.h"

namespace natgrad::server {

std::string HttpRequest::Header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

std::string AttachmentNamed(const std::string& file_name) {
  // `filename*` has the exact name, percent-encoded (RFC 6266). Some clients, such as curl, read
  // only `filename`, which gets a name that is safe in any header, shell and folder.
  std::string plain;
  std::string encoded;
  for (const char byte : file_name) {
    const bool is_safe = absl::ascii_isalnum(byte) || byte == '_' ||
                         (!plain.empty() && (byte == '.' || byte == '-'));
    plain += is_safe ? byte : '_';
    encoded += is_safe ? std::string(1, byte)
                       : absl::StrFormat("%%%02X", static_cast<unsigned char>(byte));
  }
  return absl::StrCat("attachment; filename=\"", plain, "\"; filename*=UTF-8''", encoded);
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
