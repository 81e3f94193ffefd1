#include "server/http/protocol/request_parser.h"

#include <array>
#include <limits>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"

namespace natgrad::server {
namespace {

namespace http = boost::beast::http;

// The size limit of the URL, and of each header. These limits were chosen to lie well above real
// use, and were not tuned.
constexpr size_t kMaxLineBytes = size_t{8} << 10U;
// The size limit of the request line and all headers together. It also applies to a chunk's size
// line, and to the trailers.
constexpr size_t kMaxHeadBytes = size_t{32} << 10U;
constexpr int kMaxHeaders = 100;

HttpResponse HeadersTooLarge(const char* cause) {
  return Refusal(absl::InvalidArgumentError(cause), 431);
}

}  // namespace

RequestParser::RequestParser(boost::beast::flat_buffer& input) : input_(input) {
  // Beast's own limits are lifted. This class and the body's reader check them instead, so that the
  // error can say which limit was exceeded.
  parser_.header_limit(std::numeric_limits<uint32_t>::max());
  parser_.body_limit(std::numeric_limits<uint64_t>::max());
}

std::optional<HttpResponse> RequestParser::ParseHead() {
  if (input_.size() == 0) return std::nullopt;
  boost::beast::error_code error;
  const size_t parsed = parser_.put(input_.data(), error);
  input_.consume(parsed);
  parsed_head_bytes_ += parsed;
  if (std::optional<HttpResponse> refusal = CheckHeadLimits()) return refusal;
  if (!error || error == http::error::need_more) return std::nullopt;
  return Refusal(
      absl::InvalidArgumentError("the request is not HTTP/1.1 that this server can read"));
}

std::optional<HttpResponse> RequestParser::CheckHeadLimits() const {
  const std::string_view unparsed(static_cast<const char*>(input_.data().data()),
                                  has_head() ? 0 : input_.size());
  const size_t first_line_bytes =
      parsed_head_bytes_ == 0 ? std::min(unparsed.find('\n'), unparsed.size()) : 0;
  // The line also has the method and the version.
  constexpr size_t kBytesAroundUrl = 32;
  if (parser_.get().target().size() > kMaxLineBytes ||
      first_line_bytes > kMaxLineBytes + kBytesAroundUrl) {
    return Refusal(absl::InvalidArgumentError("the URL is over the limit of 8 KiB"), 414);
  }
  if (parsed_head_bytes_ + unparsed.size() > kMaxHeadBytes) {
    return HeadersTooLarge("the headers are over the limit of 32 KiB");
  }
  int count = 0;
  for (const auto& header : parser_.get()) {
    if (++count > kMaxHeaders) return HeadersTooLarge("there are more than 100 headers");
    if (header.name_string().size() + header.value().size() > kMaxLineBytes) {
      return HeadersTooLarge("a header is over the limit of 8 KiB");
    }
  }
  return std::nullopt;
}

HttpRequest RequestParser::Request() const {
  HttpRequest request{.method = std::string(parser_.get().method_string()),
                      .target = std::string(parser_.get().target())};
  for (const auto& header : parser_.get()) {
    std::string& value = request.headers[absl::AsciiStrToLower(std::string(header.name_string()))];
    absl::StrAppend(&value, value.empty() ? "" : ", ", std::string(header.value()));
  }
  return request;
}

std::optional<uint64_t> RequestParser::declared_length() const {
  const auto length = parser_.content_length();
  return length ? std::optional(*length) : std::nullopt;
}

bool RequestParser::asks_for_head_alone() const {
  return has_head() && parser_.get().method() == http::verb::head;
}

absl::Status RequestParser::ParseBody(const HttpRequest::TakePiece& take) {
  std::array<char, size_t{16} << 10U> piece{};
  http::buffer_body::value_type& space = parser_.get().body();
  boost::beast::error_code error;
  while (!is_done() && input_.size() > 0 && error != http::error::need_more) {
    space.data = piece.data();
    space.size = piece.size();
    input_.consume(parser_.put(input_.data(), error));
    if (error && error != http::error::need_more && error != http::error::need_buffer) {
      return FieldError("body", "is cut short, or its encoding is damaged");
    }
    NATGRAD_RETURN_IF_ERROR(take({piece.data(), piece.size() - space.size}));
  }
  if (is_done() || input_.size() <= kMaxHeadBytes) return absl::OkStatus();
  return FieldError("body", "has a chunk's line or trailers over the limit of 32 KiB");
}

}  // namespace natgrad::server
