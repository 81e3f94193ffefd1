// Wraps Beast's HTTP parser with this server's limits and errors.
#pragma once

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <optional>

#include "absl/status/statusor.h"
#include "server/http/message.h"

namespace natgrad::server {

// Parses one request from the bytes that have arrived, within the limits of docs/reference/http.md.
// It takes what it has parsed from `input`, and leaves what belongs to the next request.
class RequestParser {
 public:
  explicit RequestParser(boost::beast::flat_buffer& input);

  // Parses what has arrived of the head, which is the request line and the headers. Returns a
  // refusal if the request cannot be served.
  std::optional<HttpResponse> ParseHead();

  bool has_begun() const { return parser_.got_some(); }
  bool has_head() const { return parser_.is_header_done(); }
  bool is_done() const { return parser_.is_done(); }

  // These require has_head(). Request fills in the method, the target and the headers.
  HttpRequest Request() const;
  std::optional<uint64_t> declared_length() const;
  bool wants_keep_alive() const { return parser_.get().keep_alive(); }
  bool takes_chunks() const { return parser_.get().version() >= 11; }
  bool asks_for_head_alone() const;

  // Passes as much of the body as has arrived to `take`.
  absl::Status ParseBody(const HttpRequest::TakePiece& take);

 private:
  std::optional<HttpResponse> CheckHeadLimits() const;

  boost::beast::flat_buffer& input_;
  boost::beast::http::request_parser<boost::beast::http::buffer_body> parser_;
  size_t parsed_head_bytes_ = 0;
};

}  // namespace natgrad::server
