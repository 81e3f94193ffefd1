#include "server/rpc/status.h"

#include <string>

#include "base/field_error.h"
#include "natgrad/v1/error.pb.h"

namespace natgrad::server {
namespace {

// Errors travel as trailers, and clients drop a call whose trailers pass 8 KiB. The message is
// there percent-encoded, and twice more in the details.
constexpr size_t kMaxTextBytes = 1'000;

std::string Shorten(std::string text) {
  if (text.size() <= kMaxTextBytes) return text;
  size_t end = kMaxTextBytes;
  const auto continues_character = [](char byte) { return (byte & 0xc0) == 0x80; };
  while (continues_character(text[end])) --end;
  return text.substr(0, end) + "...";
}

}  // namespace

grpc::Status ToGrpcStatus(const absl::Status& status) {
  if (status.ok()) return grpc::Status::OK;
  // Abseil and gRPC number their codes alike.
  const auto code = static_cast<grpc::StatusCode>(status.code());
  const std::string message = Shorten(std::string(status.message()));
  const std::optional<FieldViolation> violation = ViolationOf(status);
  if (!violation) return {code, message};

  v1::BadRequest bad_request;
  v1::BadRequest::FieldViolation& detail = *bad_request.add_field_violations();
  detail.set_field(Shorten(violation->field));
  detail.set_description(Shorten(violation->cause));
  v1::Status details;
  details.set_code(code);
  details.set_message(message);
  google::protobuf::Any& packed = *details.add_details();
  packed.set_type_url("type.googleapis.com/google.rpc.BadRequest");
  packed.set_value(bad_request.SerializeAsString());
  return {code, message, details.SerializeAsString()};
}

}  // namespace natgrad::server
