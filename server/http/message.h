// Requests and responses as the routes see them, whichever library reads and writes them.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "absl/status/status.h"

struct ssl_st;

namespace natgrad::server {

inline constexpr char kJsonType[] = "application/json; charset=utf-8";

struct HttpRequest {
  using TakePiece = std::function<absl::Status(std::string_view)>;

  // The target without its query, still percent-encoded.
  std::string path() const { return target.substr(0, target.find('?')); }
  // Returns the header's value, or "" if it is absent. `name` must be in lower case.
  std::string Header(const std::string& name) const;

  std::string method;
  std::string target;
  // By name in lower case. The values of a repeated header are joined by commas.
  std::map<std::string, std::string> headers;
  // Null without TLS.
  const ssl_st* tls = nullptr;
  // Whether the server admits only its own user, and the caller is not that user.
  bool from_other_user = false;
  // Waits for the body and passes it to the callback piece by piece. It stops at the first error.
  std::function<absl::Status(const TakePiece&)> read_body;
  // Whether the client is still waiting for the answer.
  std::function<bool()> connected = [] { return true; };
};

// Receives a streamed body, whose length is not known in advance.
struct BodySink {
  // Returns whether the bytes went out.
  std::function<bool(std::string_view)> write;
  std::function<bool()> connected;
};

struct HttpResponse {
  int status = 200;
  std::string content_type = kJsonType;
  std::map<std::string, std::string> headers;
  // At most one of these three is the body.
  std::string body;
  std::string_view embedded_body;
  // Streams the body, and returns whether it is complete. If it is not, the client sees the
  // transfer break off.
  std::function<bool(const BodySink&)> write_body;
};

// The value of a Content-Disposition header that has the body saved as a file. The name may be any
// UTF-8 text.
std::string AttachmentNamed(const std::string& file_name);

// The response for an error, with a JSON body. The connection is closed once it is sent.
HttpResponse Refusal(const absl::Status& error, int http_status);
HttpResponse Refusal(const absl::Status& error);

}  // namespace natgrad::server
