#include "server/rpc/status.h"

#include <string>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/retry_hint.h"
#include "natgrad/v1/error.pb.h"
#include "server/spec/proto_time.h"

namespace natgrad::server {
namespace {

// The longest text in an error. Errors travel as trailers, and clients drop a call whose trailers
// exceed 8 KiB. The text can be there three times: percent-encoded as the message, and twice in the
// details.
constexpr size_t kMaxTextBytes = 1'000;

std::string Shorten(std::string text) {
  if (text.size() <= kMaxTextBytes) return text;
  size_t end = kMaxTextBytes;
  const auto continues_character = [](char byte) { return (byte & 0xc0) == 0x80; };
  while (continues_character(text[end])) --end;
  return text.substr(0, end) + "...";
}

v1::Status DetailsOf(grpc::StatusCode code, const std::string& message) {
  v1::Status details;
  details.set_code(code);
  details.set_message(message);
  return details;
}

grpc::Status WithDetail(grpc::StatusCode code, const std::string& message,
                        const google::protobuf::Message& detail) {
  v1::Status details = DetailsOf(code, message);
  google::protobuf::Any& packed = *details.add_details();
  packed.set_type_url(
      absl::StrCat("type.googleapis.com/google.rpc.", detail.GetDescriptor()->name()));
  packed.set_value(detail.SerializeAsString());
  return {code, message, details.SerializeAsString()};
}

}  // namespace

grpc::Status ToGrpcStatus(const absl::Status& status) {
  if (status.ok()) return grpc::Status::OK;
  // Abseil and gRPC number their codes alike.
  const auto code = static_cast<grpc::StatusCode>(status.code());
  const std::string message = Shorten(std::string(status.message()));
  if (const auto delay = RetryHintOf(status)) {
    v1::RetryInfo retry;
    *retry.mutable_retry_delay() = ToProto(absl::FromChrono(*delay));
    return WithDetail(code, message, retry);
  }
  const std::optional<FieldViolation> violation = ViolationOf(status);
  if (!violation) return {code, message, DetailsOf(code, message).SerializeAsString()};

  v1::BadRequest bad_request;
  v1::BadRequest::FieldViolation& detail = *bad_request.add_field_violations();
  detail.set_field(Shorten(violation->field));
  detail.set_description(Shorten(violation->cause));
  return WithDetail(code, message, bad_request);
}

}  // namespace natgrad::server
