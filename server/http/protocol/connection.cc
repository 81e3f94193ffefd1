#include "server/http/protocol/connection.h"

#include <boost/asio/post.hpp>
#include <boost/beast/http/status.hpp>
#include <future>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "server/access/catch_exceptions.h"
#include "server/request/request_limits.h"
#include "server/spec/limits.h"

namespace natgrad::server {
namespace {

// The times and sizes below were not tuned. Larger ones tolerate slower or more clients, and let a
// stalled client hold more of the server for longer.
//
// The time allowed from the connection's start, or its last answer, to the end of the next
// request's headers.
constexpr std::chrono::seconds kHeadTime(10);
// The time allowed for sending a whole answer, or one piece of a stream.
constexpr std::chrono::seconds kSendTime(60);
// How long input is read and discarded before closing. Closing a socket that has unread bytes
// resets it, and the client may then miss the answer.
constexpr std::chrono::seconds kDiscardTime(10);

// The most calls in progress, each of which has a thread. Watches count too, and one project may
// have 1,000.
constexpr size_t kMaxHttpCalls = 3'000;
// The most bytes of large answers that clients have yet to read. Beyond that, the connections with
// the oldest answers are closed.
constexpr size_t kMaxUnsentBytes = size_t{128} << 20U;
constexpr size_t kLeastLargeAnswerBytes = size_t{16} << 10U;

// The sizes of single reads. Thousands of connections may be waiting for headers, so each gets only
// a small buffer for those.
constexpr size_t kHeadReadBytes = size_t{4} << 10U;
constexpr size_t kBodyReadBytes = size_t{128} << 10U;

// Returns the status line and headers of an answer. `framing` is the header that says where the
// body ends, if there is one.
std::string HeadOf(const HttpResponse& answer, const std::string& framing, bool keep_alive) {
  using boost::beast::http::obsolete_reason;
  const std::string reason(obsolete_reason(boost::beast::http::int_to_status(answer.status)));
  std::string head = absl::StrCat("HTTP/1.1 ", answer.status, " ", reason, "\r\n", framing,
                                  "Content-Type: ", answer.content_type, "\r\n",
                                  "Connection: ", keep_alive ? "keep-alive" : "close", "\r\n",
                                  "Cache-Control: no-store\r\n"
                                  "X-Content-Type-Options: nosniff\r\n"
                                  "X-Frame-Options: DENY\r\n");
  // The dashboard sets its clock by this.
  head += absl::FormatTime("Date: %a, %d %b %Y %H:%M:%S GMT\r\n", absl::Now(), absl::UTCTimeZone());
  for (const auto& [name, value] : answer.headers)
    absl::StrAppend(&head, name, ": ", value, "\r\n");
  return head + "\r\n";
}

void DropOldestUnsentAnswers(const ConnectionList& sending) {
  const std::list<HttpConnection*> connections = sending.all();
  size_t newer_bytes = 0;
  for (auto connection = connections.rbegin(); connection != connections.rend(); ++connection) {
    if (newer_bytes > kMaxUnsentBytes) (*connection)->Close();
    newer_bytes += (*connection)->answer_bytes();
  }
}

}  // namespace

HttpConnection::HttpConnection(HttpShared& shared, OwnedSocket socket, bool from_other_user)
    : shared_(shared),
      stream_(shared.context, std::move(socket), shared.tls ? &*shared.tls : nullptr),
      from_other_user_(from_other_user),
      deadline_(shared.context) {}

void HttpConnection::Start() {
  call_membership_.MoveToEndOf(shared_.without_call);
  SetDeadline(kHeadTime, [this] { Close(); });
  stream_.Handshake([this, self = shared_from_this()](std::optional<size_t> succeeded) {
    if (succeeded) AwaitRequest();
  });
}

void HttpConnection::StopReceiving(absl::Status cause) {
  why_not_receiving_ = std::move(cause);
  const bool awaits_body = transfer_membership_.IsIn(shared_.receiving_body);
  if (awaits_body) transfer_membership_.Leave();
  // Reading is left open during any other call, as a watch would conclude that its client had left.
  if (awaits_body || !call_.joinable()) stream_.EndReading();
}

void HttpConnection::Close() {
  closed_ = true;
  transfer_membership_.Leave();
  if (!call_.joinable()) call_membership_.Leave();
  stream_.EndBoth();
}

void HttpConnection::AwaitRequest() {
  if (closed_ || !why_not_receiving_.ok()) return;
  call_membership_.MoveToEndOf(shared_.without_call);
  parser_.emplace(input_);
  input_.shrink_to_fit();
  SetReceiveDeadline(kHeadTime, "the headers did not arrive within 10 seconds");
  ReceiveHead();
}

void HttpConnection::ReceiveHead() {
  if (std::optional<HttpResponse> refusal = parser_->ParseHead()) return Send(*std::move(refusal));
  if (parser_->has_head()) return Route();
  ReadMore(kHeadReadBytes, [this, self = shared_from_this()](std::optional<size_t> bytes) {
    if (bytes) return ReceiveHead();
    if (parser_->has_begun() && !why_not_receiving_.ok()) Send(Refusal(why_not_receiving_));
  });
}

void HttpConnection::Route() {
  HttpRequest request = parser_->Request();
  request.tls = stream_.tls();
  request.from_other_user = from_other_user_;
  if (std::optional<HttpResponse> answer = shared_.routes.answer_at_once(request)) {
    return Send(*std::move(answer));
  }
  StartCall(std::move(request));
}

void HttpConnection::StartCall(HttpRequest request) {
  const auto refuse = [this] {
    Send(Refusal(absl::UnavailableError("the server has too many calls in progress; try again")));
  };
  if (shared_.with_call.size() >= kMaxHttpCalls) return refuse();
  ClearDeadline();
  call_membership_.MoveToEndOf(shared_.with_call);
  if (!parser_->is_done() && parser_->declared_length().value_or(UINT64_MAX) > input_.size()) {
    transfer_membership_.MoveToEndOf(shared_.receiving_body);
  }
  if (shared_.receiving_body.size() > kMaxArrivingRequests) {
    shared_.receiving_body.oldest().StopReceiving(
        absl::UnavailableError("too many requests are arriving slowly; try again"));
  }
  try {
    call_ = std::thread(&HttpConnection::RunCall, this, std::move(request), shared_from_this());
  } catch (const std::system_error&) {
    refuse();
  }
}

void HttpConnection::Send(HttpResponse answer) {
  transfer_membership_.Leave();
  if (closed_) return call_membership_.Leave();
  call_membership_.MoveToEndOf(shared_.without_call);
  // A connection with an unread body is closed, or the rest would be taken for the next request.
  const bool keep_alive = answer.status < 400 && parser_->is_done() &&
                          parser_->wants_keep_alive() && why_not_receiving_.ok();
  answer_ = std::move(answer);
  const std::string_view body = answer_.body.empty() ? answer_.embedded_body : answer_.body;
  answer_head_ = HeadOf(answer_, absl::StrCat("Content-Length: ", body.size(), "\r\n"), keep_alive);
  if (answer_bytes() >= kLeastLargeAnswerBytes) {
    transfer_membership_.MoveToEndOf(shared_.sending_large);
    DropOldestUnsentAnswers(shared_.sending_large);
  }
  SetDeadline(kSendTime, [this] { Close(); });
  stream_.Write(answer_head_, parser_->asks_for_head_alone() ? "" : body,
                [this, keep_alive, self = shared_from_this()](std::optional<size_t> sent) {
                  if (sent) EndAnswer(keep_alive);
                });
}

void HttpConnection::EndAnswer(bool keep_alive) {
  transfer_membership_.Leave();
  // Assigning an empty string would keep the memory.
  std::exchange(answer_, {});
  if (keep_alive) return AwaitRequest();
  parser_.reset();
  input_.clear();
  input_.shrink_to_fit();
  stream_.EndWriting();
  if (!why_not_receiving_.ok()) return;
  SetDeadline(kDiscardTime, [this] { Close(); });
  DiscardInput();
}

void HttpConnection::DiscardInput() {
  stream_.ReadSome(boost::asio::buffer(shared_.discarded),
                   [this, self = shared_from_this()](std::optional<size_t> bytes) {
                     if (bytes && !closed_ && why_not_receiving_.ok()) DiscardInput();
                   });
}

void HttpConnection::RunCall(HttpRequest request, std::shared_ptr<HttpConnection> self) {
  std::optional<HttpResponse> answer;
  bool may_end_in_order = false;
  const absl::Status status = CatchExceptions([&] {
    request.read_body =
        std::bind_front(&HttpConnection::ReceiveBody, this,
                        absl::EqualsIgnoreCase(request.Header("expect"), "100-continue"));
    request.connected = [this] { return !stream_.PeerHasLeft(); };
    HttpResponse made = shared_.routes.answer_on_thread(request);
    if (made.write_body) {
      may_end_in_order = SendStream(made);
    } else {
      answer = std::move(made);
    }
    return absl::OkStatus();
  });
  if (!status.ok()) answer.reset();
  // `self` moves along, so that the connection is never destroyed on this thread.
  boost::asio::post(shared_.context, [this, self = std::move(self), answer = std::move(answer),
                                      may_end_in_order]() mutable {
    call_.join();
    if (answer) return Send(*std::move(answer));
    // Nothing else holds the connection, so this closes its socket at once.
    if (!may_end_in_order) return call_membership_.Leave();
    call_membership_.MoveToEndOf(shared_.without_call);
    EndAnswer(/*keep_alive=*/false);
  });
}

absl::Status HttpConnection::ReceiveBody(bool client_waits, const HttpRequest::TakePiece& take) {
  if (parser_->declared_length() > kMaxRequestBytes) {
    return Within("body", RequestTooLarge(kMaxRequestBytes));
  }
  const auto end_time = std::chrono::steady_clock::now() + kArrivalTime;
  if (client_waits && !parser_->is_done()) SendAndWait("HTTP/1.1 100 Continue\r\n\r\n", "");
  NATGRAD_RETURN_IF_ERROR(parser_->ParseBody(take));
  while (!parser_->is_done()) {
    absl::Status cause;
    const bool has_more = Await([&](const ByteStream::Done& done) {
      SetReceiveDeadline(end_time - std::chrono::steady_clock::now(),
                         "the body did not arrive within 60 seconds");
      ReadMore(kBodyReadBytes, [this, done, &cause](std::optional<size_t> bytes) {
        cause = why_not_receiving_;
        done(bytes);
      });
    });
    NATGRAD_RETURN_IF_ERROR(cause);
    if (!has_more) return FieldError("body", "is cut short");
    NATGRAD_RETURN_IF_ERROR(parser_->ParseBody(take));
  }
  boost::asio::post(shared_.context, [this] { transfer_membership_.Leave(); });
  return absl::OkStatus();
}

bool HttpConnection::SendStream(const HttpResponse& answer) {
  const bool chunked = parser_->takes_chunks();
  const std::string framing = chunked ? "Transfer-Encoding: chunked\r\n" : "";
  // HTTP/1.0, which proxies still speak, has no chunks: a body ends where the connection does. Only
  // a reset then tells a body that broke off from a whole one.
  if (!chunked) stream_.ResetOnClose(true);
  if (!SendAndWait(HeadOf(answer, framing, /*keep_alive=*/false), "")) return chunked;
  const auto write = [this, chunked](std::string_view bytes) {
    if (!chunked || bytes.empty()) return SendAndWait(bytes, "");
    return SendAndWait(absl::StrCat(absl::Hex(bytes.size()), "\r\n"), std::string(bytes) + "\r\n");
  };
  const bool is_whole =
      answer.write_body({.write = write, .connected = [this] { return !stream_.PeerHasLeft(); }});
  if (is_whole && chunked) SendAndWait("0\r\n\r\n", "");
  if (is_whole && !chunked) stream_.ResetOnClose(false);
  return is_whole || chunked;
}

bool HttpConnection::SendAndWait(std::string_view first, std::string_view second) {
  return Await([&](const ByteStream::Done& done) {
    SetDeadline(kSendTime, [this] { Close(); });
    stream_.Write(first, second, done);
  });
}

bool HttpConnection::Await(const std::function<void(const ByteStream::Done&)>& start) {
  // If the shared thread fails before `done`, the promise is destroyed, and `get` throws here.
  auto promise = std::make_shared<std::promise<bool>>();
  std::future<bool> succeeded = promise->get_future();
  boost::asio::post(shared_.context, [this, &start, promise = std::move(promise)] {
    start([this, promise](std::optional<size_t> bytes) {
      ClearDeadline();
      promise->set_value(bytes.has_value());
    });
  });
  return succeeded.get();
}

void HttpConnection::ReadMore(size_t max_bytes, const ByteStream::Done& done) {
  stream_.ReadSome(input_.prepare(max_bytes), [this, done](std::optional<size_t> bytes) {
    input_.commit(bytes.value_or(0));
    // A socket that was shut down still yields bytes, for as long as its peer sends fast enough.
    done(closed_ || !why_not_receiving_.ok() ? std::nullopt : bytes);
  });
}

void HttpConnection::SetDeadline(std::chrono::steady_clock::duration time,
                                 std::function<void()> on_expiry) {
  deadline_.expires_after(time);
  deadline_.async_wait([weak = weak_from_this(), on_expiry = std::move(on_expiry)](
                           const boost::system::error_code& cancelled) {
    const std::shared_ptr<HttpConnection> self = weak.lock();
    // The deadline may have been moved after it expired.
    if (!cancelled && self && self->deadline_.expiry() <= std::chrono::steady_clock::now()) {
      on_expiry();
    }
  });
}

void HttpConnection::SetReceiveDeadline(std::chrono::steady_clock::duration time,
                                        const char* cause) {
  SetDeadline(time, [this, cause] { StopReceiving(absl::DeadlineExceededError(cause)); });
}

void HttpConnection::ClearDeadline() {
  deadline_.expires_at(std::chrono::steady_clock::time_point::max());
}

}  // namespace natgrad::server
