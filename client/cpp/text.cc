#include "client/cpp/text.h"

#include <google/protobuf/stubs/common.h>
#include <google/protobuf/util/json_util.h>

#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/field_error.h"
#include "client/cpp/trial.h"

namespace natgrad::client {
namespace {

std::string Join(const std::vector<double>& numbers, const char* separator,
                 std::string (*format)(double)) {
  return absl::StrJoin(numbers, separator,
                       [&](std::string* out, double element) { *out += format(element); });
}

std::string JsonList(const std::vector<double>& numbers) {
  return absl::StrCat("[", Join(numbers, ",", JsonNumber), "]");
}

}  // namespace

std::string ValidUtf8(std::string bytes) {
  google::protobuf::internal::UTF8CoerceToStructurallyValid(std::string(bytes), bytes.data(), '?');
  return bytes;
}

std::string PlainText(const v1::Value& value) {
  if (value.has_text()) return value.text();
  return IsArray(value) ? Join(Elements(value), " ", NumberText) : JsonText(value);
}

std::string JsonText(const v1::Value& value) {
  if (Columns(value) > 0) {
    const auto append = [](std::string* out, const auto& row) { *out += JsonList(row); };
    return absl::StrCat("[", absl::StrJoin(MatrixRows(value), ",", append), "]");
  }
  if (IsArray(value)) return JsonList(Elements(value));
  if (value.has_real()) return JsonNumber(value.real());
  if (value.has_integer()) return absl::StrCat(value.integer());
  if (value.has_text()) return JsonString(value.text());
  if (value.has_boolean()) return value.boolean() ? "true" : "false";
  return "null";
}

std::string JsonString(const std::string& text) {
  google::protobuf::Value value;
  value.set_string_value(ValidUtf8(text));
  std::string json;
  google::protobuf::util::MessageToJsonString(value, &json);
  return json;
}

std::string JsonNumber(double number) {
  if (std::isnan(number)) return R"("NaN")";
  if (std::isinf(number)) return number > 0 ? R"("Infinity")" : R"("-Infinity")";
  return NumberText(number);
}

}  // namespace natgrad::client
