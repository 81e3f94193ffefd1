// The two ends of an HTTP exchange: reading a body, and answering with an error.
#pragma once

#include <httplib.h>

#include <string>

#include "absl/status/statusor.h"

namespace natgrad::server {

// With a charset the library leaves the body alone; its Brotli takes seconds for a page of trials.
inline constexpr char kJsonType[] = "application/json; charset=utf-8";

// Of any declared type but a form upload, and within kMaxRequestBytes once decompressed.
absl::StatusOr<std::string> ReadBody(const httplib::Request& request,
                                     const httplib::ContentReader& reader);

// Also ends the connection, so that no unread body is taken for the next request.
void Refuse(const absl::Status& error, int http_status, httplib::Response& response);
void Refuse(const absl::Status& error, httplib::Response& response);

}  // namespace natgrad::server
