#include "client/cpp/json_writer.h"

#include <rapidjson/reader.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "absl/strings/ascii.h"
#include "client/cpp/space.h"
#include "client/cpp/text.h"
#include "client/cpp/trial.h"

namespace natgrad::client {
namespace {

// A handler for RapidJSON's reader that passes everything but the outermost braces to a writer.
// Numbers arrive as text, and so keep their digits.
class MemberCopier : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, MemberCopier> {
 public:
  explicit MemberCopier(JsonWriter& writer) : writer_(writer) {}

  bool Null() { return GoOn(writer_.Null()); }
  bool Bool(bool value) { return GoOn(writer_.Boolean(value)); }
  bool RawNumber(const char* text, size_t size, bool /*copy*/) {
    return GoOn(writer_.Encoded({text, size}));
  }
  // The base class passes keys here too.
  bool String(const char* text, size_t size, bool /*copy*/) {
    return GoOn(writer_.String({text, size}));
  }
  bool StartObject() { return depth_++ == 0 || GoOn(writer_.StartObject()); }
  bool EndObject(size_t /*members*/) { return --depth_ == 0 || GoOn(writer_.EndObject()); }
  bool StartArray() { return GoOn(writer_.StartArray()); }
  bool EndArray(size_t /*elements*/) { return GoOn(writer_.EndArray()); }

 private:
  // A handler returns true to continue the parse.
  static bool GoOn(const JsonWriter& /*writer*/) { return true; }

  JsonWriter& writer_;
  int depth_ = 0;
};

}  // namespace

JsonWriter& JsonWriter::StartObject() {
  writer_.StartObject();
  return *this;
}

JsonWriter& JsonWriter::EndObject() {
  writer_.EndObject();
  return *this;
}

JsonWriter& JsonWriter::StartArray() {
  writer_.StartArray();
  return *this;
}

JsonWriter& JsonWriter::EndArray() {
  writer_.EndArray();
  return *this;
}

JsonWriter& JsonWriter::Integer(int64_t number) {
  writer_.Int64(number);
  return *this;
}

JsonWriter& JsonWriter::Boolean(bool value) {
  writer_.Bool(value);
  return *this;
}

JsonWriter& JsonWriter::Null() {
  writer_.Null();
  return *this;
}

JsonWriter& JsonWriter::String(std::string_view text) {
  // Most strings are keys or words. Other text is escaped by protobuf, which is slower, but unlike
  // RapidJSON also escapes the characters beyond ASCII that end a line or steer a terminal.
  const auto is_word = [](char byte) { return absl::ascii_isalnum(byte) || byte == '_'; };
  if (!std::ranges::all_of(text, is_word) || text.empty())
    return Encoded(JsonString(std::string(text)));
  writer_.String(text.data(), text.size());
  return *this;
}

JsonWriter& JsonWriter::Value(const v1::Value& value, RealSpelling spelling) {
  const bool for_simulator =
      spelling == RealSpelling::kForSimulator && !value.has_spins() && !value.has_bits();
  const auto write_number = [&](double number) {
    Encoded(for_simulator && std::isfinite(number) ? InputText(MakeValue(number))
                                                   : JsonNumber(number));
  };
  const auto write_list = [&](const std::vector<double>& numbers) {
    StartArray();
    for (const double number : numbers) write_number(number);
    EndArray();
  };
  if (Columns(value) > 0) {
    StartArray();
    for (const std::vector<double>& row : MatrixRows(value)) write_list(row);
    EndArray();
  } else if (IsArray(value)) {
    write_list(Elements(value));
  } else if (value.has_real()) {
    write_number(value.real());
  } else if (value.has_integer()) {
    Integer(value.integer());
  } else if (value.has_text()) {
    String(value.text());
  } else if (value.has_boolean()) {
    Boolean(value.boolean());
  } else {
    Null();
  }
  return *this;
}

JsonWriter& JsonWriter::Encoded(std::string_view json) {
  // RapidJSON looks at the type only to check that a key is a string.
  writer_.RawValue(json.data(), json.size(), rapidjson::kStringType);
  return *this;
}

JsonWriter& JsonWriter::MembersOf(const std::string& json) {
  rapidjson::StringStream stream(json.c_str());
  MemberCopier copier(*this);
  rapidjson::Reader().Parse<rapidjson::kParseNumbersAsStringsFlag>(stream, copier);
  return *this;
}

}  // namespace natgrad::client
