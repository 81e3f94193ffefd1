#include "client/cpp/connection.h"

#include <algorithm>
#include <utility>

#include "absl/random/random.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "base/field_error.h"
#include "base/retry_hint.h"
#include "client/cpp/channel.h"
#include "natgrad/v1/error.pb.h"

namespace natgrad::client {
namespace {

// The pause between attempts doubles from the first to the longest, and the server's retry hint is
// capped. These times were not tuned: they trade a quick recovery against load on the server.
constexpr absl::Duration kFirstPause = absl::Milliseconds(20);
constexpr absl::Duration kLongestPause = absl::Milliseconds(500);
constexpr absl::Duration kLongestHint = absl::Seconds(1);

// gRPC reports a stream that a proxy has reset, or that broke off, as INTERNAL or UNKNOWN. The
// server's own errors differ from those in that they have details.
bool IsBrokenStream(const grpc::Status& status) {
  return status.error_details().empty() && (status.error_code() == grpc::StatusCode::INTERNAL ||
                                            status.error_code() == grpc::StatusCode::UNKNOWN);
}

absl::Status FromGrpc(const grpc::Status& status) {
  if (IsBrokenStream(status)) return absl::UnavailableError(status.error_message());
  const auto code = static_cast<absl::StatusCode>(status.error_code());
  v1::Status details;
  absl::Status plain(code, status.error_message());
  if (!details.ParseFromString(status.error_details()) || details.details().empty()) return plain;
  const google::protobuf::Any& detail = details.details(0);
  if (v1::RetryInfo retry; detail.type_url().ends_with("/google.rpc.RetryInfo") &&
                           retry.ParseFromString(detail.value())) {
    const absl::Duration delay = absl::Seconds(retry.retry_delay().seconds()) +
                                 absl::Nanoseconds(retry.retry_delay().nanos());
    return WithRetryHint(plain, absl::ToChronoMicroseconds(delay));
  }
  if (v1::BadRequest request;
      request.ParseFromString(detail.value()) && !request.field_violations().empty()) {
    const v1::BadRequest::FieldViolation& violation = request.field_violations(0);
    return FieldError(violation.field(), violation.description(), code);
  }
  return plain;
}

// How long to wait, if the status is a refusal for the request rate. The random part keeps the
// clients that were refused together from coming back together.
std::optional<absl::Duration> PauseForRate(const absl::Status& status, absl::Duration backoff) {
  const auto hint = RetryHintOf(status);
  if (!hint || !absl::IsResourceExhausted(status)) return std::nullopt;
  thread_local absl::BitGen random;
  return std::min(absl::FromChrono(*hint), kLongestHint) +
         backoff * absl::Uniform(random, 0.0, 1.0);
}

}  // namespace

// A server that is shutting down cancels the calls it has not begun.
bool IsOutage(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsDeadlineExceeded(status) ||
         absl::IsCancelled(status);
}

absl::StatusOr<std::shared_ptr<Connection>> Connection::Open(const std::string& address,
                                                             ClientOptions options) {
  absl::StripAsciiWhitespace(&options.token);
  if (!std::ranges::all_of(options.token, absl::ascii_isprint)) {
    return FieldError("token", "must be printable ASCII");
  }
  NATGRAD_ASSIGN_OR_RETURN(auto channel, OpenChannel(address, options.tls));
  auto connection = std::make_shared<Connection>(address, std::move(options), std::move(channel));
  const Send probe = [&](grpc::ClientContext* context) {
    v1::ListSessionsRequest request;
    request.set_page_size(1);
    v1::ListSessionsResponse response;
    return connection->stub_.ListSessions(context, request, &response);
  };
  const absl::Status status = connection->Attempt(probe, connection->options_.connect_timeout, {});
  if (IsOutage(status) || absl::IsUnimplemented(status)) {
    return NoServerError(address, status.message(), connection->options_.tls.has_value());
  }
  // The server checks the rate after the token, so a refusal for the rate counts as contact.
  if (!RetryHintOf(status)) NATGRAD_RETURN_IF_ERROR(status);
  return connection;
}

Connection::Connection(std::string address, ClientOptions options,
                       std::shared_ptr<grpc::Channel> channel)
    : address_(std::move(address)),
      options_(std::move(options)),
      channel_(std::move(channel)),
      stub_(channel_) {}

absl::Status Connection::Export(const v1::ExportTrialsRequest& request,
                                const std::function<absl::Status(std::string_view)>& write) {
  // Set once `write` has been called. From then on, Retry must not see a failure.
  std::optional<absl::Status> outcome;
  const Send send = [&](grpc::ClientContext* context) {
    const auto reader = stub_.ExportTrials(context, request);
    for (v1::ExportTrialsResponse piece; reader->Read(&piece);) {
      if (piece.data().empty()) continue;
      outcome = write(piece.data());
      if (outcome->ok()) continue;
      context->TryCancel();
      break;
    }
    grpc::Status end = reader->Finish();
    if (!outcome) return end;
    outcome->Update(FromGrpc(end));
    return grpc::Status();
  };
  NATGRAD_RETURN_IF_ERROR(Retry(send, absl::InfiniteDuration(), {}));
  return outcome.value_or(absl::OkStatus());
}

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

absl::Status Connection::Retry(const Send& send, absl::Duration attempt_timeout,
                               const std::stop_token& cancel) {
  // Without a deadline, the clock starts only when the first attempt has failed.
  std::optional<std::chrono::steady_clock::time_point> start;
  if (attempt_timeout != absl::InfiniteDuration()) start = std::chrono::steady_clock::now();
  const auto out_of_time = [this, &start] {
    const auto now = std::chrono::steady_clock::now();
    if (!start) start = now;
    return absl::FromChrono(now - *start) >= options_.retry_timeout;
  };
  for (absl::Duration pause = kFirstPause;; pause = std::min(2 * pause, kLongestPause)) {
    if (closed_.stop_requested() || cancel.stop_requested()) {
      return absl::CancelledError("the client was closed");
    }
    absl::Status status = Attempt(send, attempt_timeout, cancel);
    if (!IsOutage(status)) {
      NoteOutage(absl::OkStatus());
      const std::optional<absl::Duration> wait = PauseForRate(status, pause);
      if (!wait || out_of_time()) return status;
      absl::SleepFor(*wait);
      continue;
    }
    if (closed_.stop_requested() || cancel.stop_requested()) continue;
    status = absl::UnavailableError(
        absl::StrCat("the server at ", address_, " is unavailable (", status.message(), ")"));
    NoteOutage(status);
    if (out_of_time()) return status;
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
