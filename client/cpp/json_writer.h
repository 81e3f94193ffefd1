// Writes the JSON of the command line and of simulators' inputs. Not a public header.
#pragma once

#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "natgrad/v1/space.pb.h"

namespace natgrad::client {

// How the reals of a parameter's value are spelled. Both spellings read back exactly.
enum class RealSpelling : uint8_t {
  // As few characters as possible, such as 24 and 1e-04.
  kShortest,
  // As InputText() in text.h writes them, such as 24.0 and 0.0001.
  kForSimulator,
};

// Builds one JSON value on a single line with RapidJSON. It adds what that library lacks: text may
// be any bytes, and a value may be a parameter's. Calls can be chained, as in Key("id").Integer(7).
class JsonWriter {
 public:
  JsonWriter& StartObject();
  JsonWriter& EndObject();
  JsonWriter& StartArray();
  JsonWriter& EndArray();
  JsonWriter& Key(std::string_view key) { return String(key); }

  // A byte that is not UTF-8 becomes a question mark.
  JsonWriter& String(std::string_view text);
  JsonWriter& Integer(int64_t number);
  JsonWriter& Boolean(bool value);
  JsonWriter& Null();
  // A parameter's value in plain form. A matrix is a list of its rows.
  JsonWriter& Value(const v1::Value& value, RealSpelling spelling = RealSpelling::kShortest);
  // A value that is already JSON, such as protobuf's form of a message.
  JsonWriter& Encoded(std::string_view json);
  // Copies the members of the JSON object `json` into the object that is being written.
  JsonWriter& MembersOf(const std::string& json);

  std::string Text() const { return {buffer_.GetString(), buffer_.GetSize()}; }

 private:
  rapidjson::StringBuffer buffer_;
  rapidjson::Writer<rapidjson::StringBuffer> writer_{buffer_};
};

}  // namespace natgrad::client
