#include "server/json/json.h"

#include "base/field_error.h"
#include "google/protobuf/struct.pb.h"
#include "google/protobuf/util/json_util.h"

namespace natgrad::server {
namespace {

using Fields = google::protobuf::Map<std::string, google::protobuf::Value>;

Fields& AddObject(google::protobuf::Value& list) {
  return *list.mutable_list_value()->add_values()->mutable_struct_value()->mutable_fields();
}

// Sets the option that prints fields at their defaults, which protobuf 26 renamed.
template <typename Options>
void PrintUnsetFields(Options& options) {
  if constexpr (requires { options.always_print_primitive_fields; }) {
    options.always_print_primitive_fields = true;
  } else {
    options.always_print_fields_with_no_presence = true;
  }
}

}  // namespace

std::string ToJson(const google::protobuf::Message& message, FieldNames names) {
  google::protobuf::util::JsonPrintOptions options;
  PrintUnsetFields(options);
  options.preserve_proto_field_names = names == FieldNames::kAsDeclared;
  std::string json;
  // Printing fails only for values that JSON cannot hold, and the service refuses those on arrival.
  (void)google::protobuf::util::MessageToJsonString(message, &json, options);
  return json;
}

std::string PrintJson(const google::protobuf::Message& message) {
  return ToJson(message, FieldNames::kCamelCase) + "\n";
}

int HttpStatusOf(absl::StatusCode code) {
  switch (code) {
    case absl::StatusCode::kInvalidArgument:
    case absl::StatusCode::kFailedPrecondition:
    case absl::StatusCode::kOutOfRange:
      return 400;
    case absl::StatusCode::kUnauthenticated:
      return 401;
    case absl::StatusCode::kPermissionDenied:
      return 403;
    case absl::StatusCode::kNotFound:
      return 404;
    case absl::StatusCode::kDeadlineExceeded:
      return 408;
    case absl::StatusCode::kAlreadyExists:
    case absl::StatusCode::kAborted:
      return 409;
    case absl::StatusCode::kResourceExhausted:
      return 429;
    case absl::StatusCode::kUnimplemented:
      return 501;
    case absl::StatusCode::kUnavailable:
      return 503;
    default:
      return 500;
  }
}

std::string PrintError(const absl::Status& error, int http_status) {
  google::protobuf::Struct document;
  Fields& fields = *(*document.mutable_fields())["error"].mutable_struct_value()->mutable_fields();
  fields["code"].set_number_value(http_status);
  fields["status"].set_string_value(absl::StatusCodeToString(error.code()));
  fields["message"].set_string_value(std::string(error.message()));
  fields["details"].mutable_list_value();
  if (const std::optional<FieldViolation> violation = ViolationOf(error)) {
    Fields& bad_request = AddObject(fields["details"]);
    bad_request["@type"].set_string_value("type.googleapis.com/google.rpc.BadRequest");
    Fields& detail = AddObject(bad_request["fieldViolations"]);
    detail["field"].set_string_value(violation->field);
    detail["description"].set_string_value(violation->cause);
  }
  return PrintJson(document);
}

}  // namespace natgrad::server
