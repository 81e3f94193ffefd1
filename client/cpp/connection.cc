#include "client/cpp/connection.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include <algorithm>
#include <utility>

#include "absl/random/random.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "base/field_error.h"
#include "natgrad/v1/error.pb.h"

namespace natgrad::client {
namespace {

constexpr int kMaxMessageBytes = 64 << 20;
constexpr absl::Duration kFirstPause = absl::Milliseconds(20);
constexpr absl::Duration kLongestPause = absl::Milliseconds(500);

absl::Status FromGrpc(const grpc::Status& status) {
  const auto code = static_cast<absl::StatusCode>(status.error_code());
  v1::Status details;
  v1::BadRequest request;
  if (details.ParseFromString(status.error_details()) && !details.details().empty() &&
      request.ParseFromString(details.details(0).value()) && !request.field_violations().empty()) {
    const v1::BadRequest::FieldViolation& violation = request.field_violations(0);
    return FieldError(violation.field(), violation.description(), code);
  }
  return {code, status.error_message()};
}

// A server that is shutting down cancels the calls it has not begun.
bool IsOutage(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsDeadlineExceeded(status) ||
         absl::IsCancelled(status);
}

}  // namespace

std::shared_ptr<grpc::Channel> OpenChannel(const std::string& address) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(kMaxMessageBytes);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  // A shared pool would hand a new client the failure of an old one.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  // A web proxy in the environment would also capture calls to loopback.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
}

absl::Status NoServerError(const std::string& address, absl::string_view cause) {
  return absl::UnavailableError(
      absl::StrCat("no natgrad server answers at ", address, " (", cause, ")"));
}

absl::StatusOr<std::shared_ptr<Connection>> Connection::Open(const std::string& address,
                                                             ClientOptions options) {
  absl::StripAsciiWhitespace(&options.token);
  if (!std::ranges::all_of(options.token, absl::ascii_isprint)) {
    return FieldError("token", "must be printable ASCII");
  }
  auto connection = std::make_shared<Connection>(address, std::move(options));
  const Send probe = [&](grpc::ClientContext* context) {
    v1::ListSessionsRequest request;
    request.set_page_size(1);
    v1::ListSessionsResponse response;
    return connection->stub_.ListSessions(context, request, &response);
  };
  const absl::Status status = connection->Attempt(probe, connection->options_.connect_timeout, {});
  if (IsOutage(status) || absl::IsUnimplemented(status)) {
    return NoServerError(address, status.message());
  }
  NATGRAD_RETURN_IF_ERROR(status);
  return connection;
}

Connection::Connection(std::string address, ClientOptions options)
    : address_(std::move(address)),
      options_(std::move(options)),
      channel_(OpenChannel(address_)),
      stub_(channel_) {}

std::string Connection::NewRequestId() {
  thread_local absl::BitGen random;
  return absl::StrFormat("%016x%016x", absl::Uniform<uint64_t>(random),
                         absl::Uniform<uint64_t>(random));
}

absl::Status Connection::Attempt(const Send& send, absl::Duration timeout,
                                 const std::stop_token& cancel) {
  grpc::ClientContext context;
  context.set_deadline(absl::ToChronoTime(absl::Now() + timeout));
  if (!options_.token.empty()) context.AddMetadata("authorization", "Bearer " + options_.token);
  const std::stop_callback on_close(closed_.get_token(), [&] { context.TryCancel(); });
  const std::stop_callback on_cancel(cancel, [&] { context.TryCancel(); });
  return FromGrpc(send(&context));
}

absl::Status Connection::Retry(const Send& send, const std::stop_token& cancel) {
  const absl::Time give_up = absl::Now() + options_.retry_timeout;
  for (absl::Duration pause = kFirstPause;; pause = std::min(2 * pause, kLongestPause)) {
    if (closed_.stop_requested() || cancel.stop_requested()) {
      return absl::CancelledError("the client was closed");
    }
    absl::Status status = Attempt(send, options_.call_timeout, cancel);
    if (!IsOutage(status)) {
      NoteOutage(absl::OkStatus());
      return status;
    }
    if (closed_.stop_requested() || cancel.stop_requested()) continue;
    status = absl::UnavailableError(
        absl::StrCat("the server at ", address_, " is unavailable (", status.message(), ")"));
    NoteOutage(status);
    if (absl::Now() >= give_up) return status;
    // gRPC reconnects promptly only while some thread waits on the channel.
    if (channel_->GetState(/*try_to_connect=*/true) == GRPC_CHANNEL_READY) {
      absl::SleepFor(pause);
    } else {
      channel_->WaitForConnected(absl::ToChronoTime(absl::Now() + pause));
    }
  }
}

void Connection::NoteOutage(const absl::Status& status) {
  const bool changed = in_outage_.exchange(!status.ok()) == status.ok();
  if (changed && options_.on_outage) options_.on_outage(status);
}

}  // namespace natgrad::client
