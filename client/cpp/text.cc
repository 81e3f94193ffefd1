#include "client/cpp/text.h"

#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <string_view>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "base/field_error.h"
#include "client/cpp/json_writer.h"
#include "client/cpp/trial.h"

namespace natgrad::client {
namespace {

using NumberFormat = std::string (*)(double);

// Between these sizes a real is written without an exponent, in at most 40 characters.
constexpr double kLeastPlainReal = 1e-20;
constexpr double kGreatestPlainReal = 1e20;

std::string RealText(double number) {
  if (!std::isfinite(number)) return NumberText(number);
  const double size = std::abs(number);
  const bool plain = size == 0 || (size >= kLeastPlainReal && size <= kGreatestPlainReal);
  std::array<char, 48> digits{};
  std::string text(digits.data(),
                   std::to_chars(digits.data(), digits.data() + digits.size(), number,
                                 plain ? std::chars_format::fixed : std::chars_format::scientific)
                       .ptr);
  if (!absl::StrContains(text, '.')) text.insert(std::min(text.find('e'), text.size()), ".0");
  return text;
}

std::string JoinWithSpaces(const std::vector<double>& numbers, NumberFormat format) {
  return absl::StrJoin(numbers, " ",
                       [&](std::string* out, double element) { *out += format(element); });
}

// The length of the UTF-8 character at the start of `bytes`, or 0 if no valid one is there.
size_t CharacterLength(std::string_view bytes) {
  const unsigned char lead = bytes.front();
  if (lead < 0x80) return 1;
  const size_t length = std::countl_one(lead);
  if (length < 2 || length > 4 || length > bytes.size()) return 0;
  char32_t code = lead & (0x7fU >> length);
  for (const unsigned char next : bytes.substr(1, length - 1)) {
    if ((next & 0xc0U) != 0x80) return 0;
    code = (code << 6U) | (next & 0x3fU);
  }
  constexpr char32_t kLeastOfLength[] = {0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  return code < kLeastOfLength[length] || code > 0x10ffff || surrogate ? 0 : length;
}

}  // namespace

std::string ValidUtf8(std::string bytes) {
  for (size_t place = 0; place < bytes.size();) {
    const size_t length = CharacterLength(std::string_view(bytes).substr(place));
    if (length == 0) bytes[place++] = '?';
    place += length;
  }
  return bytes;
}

std::string PlainText(const v1::Value& value) {
  if (value.has_text()) return value.text();
  return IsArray(value) ? JoinWithSpaces(Elements(value), NumberText) : JsonText(value);
}

std::string InputText(const v1::Value& value) {
  if (value.has_real()) return RealText(value.real());
  return value.has_array() ? JoinWithSpaces(Elements(value), RealText) : PlainText(value);
}

std::string InputJson(const v1::Value& value) {
  return JsonWriter().Value(value, RealSpelling::kForSimulator).Text();
}

std::string JsonText(const v1::Value& value) { return JsonWriter().Value(value).Text(); }

std::string JsonString(const std::string& text) {
  google::protobuf::Value value;
  value.set_string_value(ValidUtf8(text));
  std::string json;
  (void)google::protobuf::util::MessageToJsonString(value, &json);
  return json;
}

std::string JsonNumber(double number) {
  if (std::isnan(number)) return R"("NaN")";
  if (std::isinf(number)) return number > 0 ? R"("Infinity")" : R"("-Infinity")";
  return NumberText(number);
}

}  // namespace natgrad::client
