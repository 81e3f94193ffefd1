#include "server/http/exchange.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/retry_hint.h"
#include "server/json/json.h"
#include "server/session/limits.h"

namespace natgrad::server {

absl::StatusOr<std::string> ReadBody(const httplib::Request& request,
                                     const httplib::ContentReader& reader) {
  const auto too_large = [] {
    return FieldError("body", absl::StrCat("is over the limit of ", kMaxRequestBytes, " bytes"),
                      absl::StatusCode::kResourceExhausted);
  };
  if (request.is_multipart_form_data()) return FieldError("body", "must be JSON, not a form");
  std::string body;
  if (request.has_header("Content-Length")) {
    uint64_t length = 0;
    if (!absl::SimpleAtoi(request.get_header_value("Content-Length"), &length)) {
      return FieldError("Content-Length", "must be a number of bytes");
    }
    if (length > kMaxRequestBytes) return too_large();
  } else if (!request.has_header("Transfer-Encoding")) {
    // The library would wait for one.
    return body;
  }
  const bool whole = reader([&body](const char* data, size_t size) {
    body.append(data, size);
    return body.size() <= kMaxRequestBytes;
  });
  if (body.size() > kMaxRequestBytes) return too_large();
  if (!whole) return FieldError("body", "is cut short, or its encoding is damaged");
  return body;
}

void Refuse(const absl::Status& error, int http_status, httplib::Response& response) {
  response.status = http_status;
  response.set_header("Connection", "close");
  if (absl::IsUnauthenticated(error)) response.set_header("WWW-Authenticate", "Bearer");
  if (const auto delay = RetryHintOf(error)) {
    response.set_header("Retry-After",
                        absl::StrCat(std::chrono::ceil<std::chrono::seconds>(*delay).count()));
  }
  const std::string body = PrintError(error, http_status);
  // The library closes a connection only when a provider fails.
  response.set_content_provider(body.size(), kJsonType,
                                [body](size_t offset, size_t length, httplib::DataSink& sink) {
                                  const std::string part = body.substr(offset, length);
                                  sink.write(part.data(), part.size());
                                  return false;
                                });
}

void Refuse(const absl::Status& error, httplib::Response& response) {
  Refuse(error, HttpStatusOf(error.code()), response);
}

}  // namespace natgrad::server
