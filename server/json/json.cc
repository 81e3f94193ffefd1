#include "server/json/json.h"

#include <re2/re2.h>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "base/field_error.h"
#include "google/protobuf/struct.pb.h"
#include "google/protobuf/util/json_util.h"

namespace natgrad::server {
namespace {

constexpr size_t kMaxQuotedBytes = 300;

// The parser quotes the request, and may cut it within a character.
std::string Excerpt(absl::string_view text) {
  return absl::StrReplaceAll(absl::CHexEscape(text.substr(0, kMaxQuotedBytes)),
                             {{"\\\"", "\""}, {"\\'", "'"}});
}

absl::Status NameField(const std::string& complaint) {
  static const RE2 at_field(R"((?s)\(?([\w.\[\]"]*)\)?: (.*))", RE2::Latin1);
  static const RE2 unknown(R"((?s)(?:\((.*)\) )?(.*): Cannot find field\.)", RE2::Latin1);
  static const RE2 syntax(R"((?s)([^\n]*)\n(.*)\n *\^)", RE2::Latin1);
  std::string first;
  std::string second;
  if (RE2::FullMatch(complaint, unknown, &first, &second)) {
    return FieldError(Excerpt(first.empty() ? second : absl::StrCat(first, ".", second)),
                      "is not a field of this request");
  }
  if (RE2::FullMatch(complaint, syntax, &first, &second)) {
    return FieldError("body",
                      absl::StrCat("is not JSON: ", Excerpt(first), " Near: ", Excerpt(second)));
  }
  if (RE2::FullMatch(complaint, at_field, &first, &second) && !first.empty()) {
    return FieldError(Excerpt(first), Excerpt(second));
  }
  return FieldError("body", Excerpt(complaint));
}

using Fields = google::protobuf::Map<std::string, google::protobuf::Value>;

Fields& AddObject(google::protobuf::Value& list) {
  return *list.mutable_list_value()->add_values()->mutable_struct_value()->mutable_fields();
}

}  // namespace

absl::Status ParseJson(absl::string_view text, google::protobuf::Message& message) {
  // Windows editors begin a file with a byte order mark.
  text = absl::StripAsciiWhitespace(absl::StripPrefix(text, "\xEF\xBB\xBF"));
  if (text.empty()) return absl::OkStatus();
  if (text.front() != '{') return FieldError("body", "must be a JSON object");
  const auto status =
      google::protobuf::util::JsonStringToMessage({text.data(), text.size()}, &message);
  return status.ok() ? absl::OkStatus() : NameField(std::string(status.message()));
}

std::string PrintJson(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.always_print_primitive_fields = true;
  std::string json;
  // It fails only for what JSON cannot hold, which the service has refused.
  (void)google::protobuf::util::MessageToJsonString(message, &json, options);
  return json + "\n";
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
