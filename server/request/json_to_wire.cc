#include "server/request/json_to_wire.h"

#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "google/protobuf/struct.pb.h"
#include "server/request/excerpt.h"
#include "server/request/json_scalar.h"
#include "server/request/request_limits.h"
#include "server/request/wire_writer.h"
#include "server/spec/limits.h"

namespace natgrad::server {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

// Spare capacity of the output. Its size is checked only after a value has been written, and a
// small value that passes the limit should not cause a reallocation of the whole.
constexpr size_t kOvershootBytes = 256;

const FieldDescriptor* FieldNamed(const Descriptor& type, std::string_view name) {
  for (int i = 0; i < type.field_count(); ++i) {
    const FieldDescriptor* field = type.field(i);
    if (std::string_view(field->json_name()) == name || std::string_view(field->name()) == name) {
      return field;
    }
  }
  return nullptr;
}

// A JSON object or list whose end has not been read yet.
struct OpenValue {
  enum class Kind : uint8_t { kMessage, kMap, kList };

  Kind kind = Kind::kMessage;
  // The results of WireWriter::BeginMessage for the messages that end with this value, outermost
  // first.
  std::vector<size_t> wire_messages;
  // For a message: its type, and the fields read so far.
  const Descriptor* type = nullptr;
  std::vector<const FieldDescriptor*> fields_given;
  // The map or the list itself, or the message's field that was named last.
  const FieldDescriptor* field = nullptr;
  // For a map or a list: the most items that it may have.
  size_t max_items = 0;
  // For a map: the current key, the keys read so far, and where the current entry begins.
  std::string_view key;
  absl::flat_hash_set<std::string_view> keys_given;
  size_t wire_entry = 0;
  // For a list: the number of complete items.
  size_t items = 0;
};

// Receives the tokens of a JSON text in order, and writes each value as the field that the
// message's schema has for it.
class Transcoder {
 public:
  Transcoder(const Descriptor& type, size_t max_bytes)
      : type_(type), max_bytes_(max_bytes), writer_(max_bytes + kOvershootBytes) {}

  std::string TakeWire() && { return std::move(writer_).Take(); }

  absl::Status BeginObject() {
    NATGRAD_RETURN_IF_ERROR(CheckDepth());
    OpenValue object;
    const Descriptor* type = &type_;
    if (!open_.empty()) {
      const FieldDescriptor& field = NextField();
      if (!TakesObject(field)) return AtValue(WrongForm("an object", field));
      if (field.is_map()) return Open({.kind = OpenValue::Kind::kMap, .field = &field});
      type = &BeginMessage(field, google::protobuf::Value::kStructValueFieldNumber, object);
    }
    if (type == google::protobuf::Struct::descriptor()) {
      object.kind = OpenValue::Kind::kMap;
      object.field = type->field(0);
    } else {
      object.type = type;
    }
    return Open(std::move(object));
  }

  absl::Status BeginList(bool is_empty) {
    NATGRAD_RETURN_IF_ERROR(CheckDepth());
    const FieldDescriptor& field = NextField();
    OpenValue list{.kind = OpenValue::Kind::kList, .field = &field};
    if (field.message_type() == google::protobuf::Value::descriptor()) {
      list.field =
          BeginMessage(field, google::protobuf::Value::kListValueFieldNumber, list).field(0);
    } else if (!field.is_repeated() || field.is_map()) {
      return AtValue(WrongForm(is_empty ? "[]" : "a list", field));
    }
    return Open(std::move(list));
  }

  absl::Status End() {
    const OpenValue& value = open_.back();
    // A list within a list adds its items, as the rows of a matrix do. MATLAB writes [] for an item
    // that has no value, and that item must not vanish.
    const bool is_empty_item = value.kind == OpenValue::Kind::kList && value.items == 0 &&
                               value.wire_messages.empty() &&
                               open_[open_.size() - 2].kind == OpenValue::Kind::kList;
    std::for_each(value.wire_messages.rbegin(), value.wire_messages.rend(),
                  [this](size_t begun) { writer_.EndMessage(begun); });
    open_.pop_back();
    if (is_empty_item) return AtValue(WrongForm("[]", NextField()));
    return open_.empty() ? absl::OkStatus() : EndValue();
  }

  absl::Status Key(std::string_view name) {
    return open_.back().kind == OpenValue::Kind::kMap ? BeginEntry(name) : BeginField(name);
  }

  absl::Status Scalar(const JsonScalar& scalar) {
    OpenValue& parent = open_.back();
    const FieldDescriptor& field = NextField();
    if (scalar.kind == JsonScalar::Kind::kNull && parent.kind == OpenValue::Kind::kMessage) {
      if (NullLeavesUnset(field)) {
        parent.fields_given.pop_back();
        return absl::OkStatus();
      }
      // Null is ambiguous here: some programs write an empty list as null, and others a list of one
      // NaN.
      if (field.is_repeated()) {
        return AtValue(absl::InvalidArgumentError(
            R"(is null; it must be a list, such as [] for no number or ["NaN"] for a failed one)"));
      }
    }
    NATGRAD_RETURN_IF_ERROR(AtValue(WriteScalar(scalar, field, writer_)));
    return EndValue();
  }

 private:
  absl::Status CheckDepth() const {
    if (open_.size() < kMaxJsonDepth) return absl::OkStatus();
    return FieldError("body", absl::StrCat("is nested more than ", kMaxJsonDepth, " levels deep"));
  }

  absl::Status Open(OpenValue value) {
    if (value.kind != OpenValue::Kind::kMessage) value.max_items = MaxItemsOf(*value.field);
    open_.push_back(std::move(value));
    return CountItem();
  }

  // Stops early on a text that CheckWire would refuse for its number of items. This counts objects,
  // lists and map entries, which are what takes time here. One of CheckWire's items is at most
  // three of those, hence the factor.
  absl::Status CountItem() {
    return ++items_ <= 3 * kMaxRequestItems ? absl::OkStatus()
                                            : Within("body", TooManyItemsInAll());
  }

  // The field that the next value is, or is an item of.
  const FieldDescriptor& NextField() const {
    const OpenValue& parent = open_.back();
    return parent.kind == OpenValue::Kind::kMap ? *parent.field->message_type()->map_value()
                                                : *parent.field;
  }

  // Begins the field's message on the wire, and returns its type. A google.protobuf.Value stands
  // for any JSON, so there the message that counts is the one in its field `number_in_any_value`.
  const Descriptor& BeginMessage(const FieldDescriptor& field, int number_in_any_value,
                                 OpenValue& value) {
    value.wire_messages.push_back(writer_.BeginMessage(field.number()));
    const Descriptor& type = *field.message_type();
    if (&type != google::protobuf::Value::descriptor()) return type;
    value.wire_messages.push_back(writer_.BeginMessage(number_in_any_value));
    return *type.FindFieldByNumber(number_in_any_value)->message_type();
  }

  absl::Status BeginField(std::string_view name) {
    OpenValue& message = open_.back();
    message.field = FieldNamed(*message.type, name);
    if (message.field == nullptr) {
      return AtContainer(FieldError(Excerpt(name), "is not a field of this request"));
    }
    if (std::ranges::count(message.fields_given, message.field) > 0) {
      return AtValue(absl::InvalidArgumentError("is given twice"));
    }
    message.fields_given.push_back(message.field);
    return absl::OkStatus();
  }

  absl::Status BeginEntry(std::string_view key) {
    OpenValue& map = open_.back();
    map.key = key;
    if (!map.keys_given.insert(key).second) {
      return AtValue(absl::InvalidArgumentError("is given twice"));
    }
    // CheckWire applies this limit too, but keys_given would take its memory before that runs.
    if (map.keys_given.size() > map.max_items) {
      return AtContainer(TooManyItems(*map.field));
    }
    map.wire_entry = writer_.BeginMessage(map.field->number());
    writer_.AddBytes(map.field->message_type()->map_key()->number(), key);
    return CountItem();
  }

  absl::Status EndValue() {
    if (writer_.size() > max_bytes_) return Within("body", RequestTooLarge(kMaxRequestBytes));
    OpenValue& parent = open_.back();
    switch (parent.kind) {
      case OpenValue::Kind::kMessage:
        return CheckOneof(parent);
      case OpenValue::Kind::kMap:
        writer_.EndMessage(parent.wire_entry);
        return absl::OkStatus();
      case OpenValue::Kind::kList:
        if (++parent.items <= parent.max_items) return absl::OkStatus();
        return AtContainer(TooManyItems(*parent.field));
    }
    return absl::OkStatus();
  }

  absl::Status CheckOneof(const OpenValue& message) const {
    const google::protobuf::OneofDescriptor* oneof = message.field->real_containing_oneof();
    if (oneof == nullptr) return absl::OkStatus();
    for (const FieldDescriptor* other : message.fields_given) {
      if (other == message.field || other->containing_oneof() != oneof) continue;
      return AtValue(absl::InvalidArgumentError(
          absl::StrCat("cannot be given together with ", other->name())));
    }
    return absl::OkStatus();
  }

  // These give an error the path of the value being read, or of the object or list around it.
  absl::Status AtValue(absl::Status error) const { return AtDepth(open_.size(), std::move(error)); }
  absl::Status AtContainer(absl::Status error) const {
    return AtDepth(open_.size() - 1, std::move(error));
  }

  absl::Status AtDepth(size_t depth, absl::Status error) const {
    for (; depth > 0 && !error.ok(); --depth) {
      const OpenValue& value = open_[depth - 1];
      std::string step(value.field->name());
      if (value.kind == OpenValue::Kind::kMap) step = "[\"" + Excerpt(value.key) + "\"]";
      if (value.kind == OpenValue::Kind::kList) step = absl::StrCat("[", value.items, "]");
      error = Within(step, error);
    }
    return error;
  }

  const Descriptor& type_;
  const size_t max_bytes_;
  WireWriter writer_;
  size_t items_ = 0;
  std::vector<OpenValue> open_;  // Outermost first.
};

// Forwards the events of RapidJSON's reader to a Transcoder. Returning false stops the reader.
struct JsonEvents : rapidjson::BaseReaderHandler<rapidjson::UTF8<>, JsonEvents> {
  JsonEvents(rapidjson::InsituStringStream& source, Transcoder& receiver)
      : stream(source), transcoder(receiver) {}

  bool Null() { return Scalar(JsonScalar::Kind::kNull, "null"); }
  bool Bool(bool truth) { return Scalar(JsonScalar::Kind::kBool, truth ? "true" : "false"); }
  bool RawNumber(const char* text, size_t size, bool /*copy*/) {
    return Scalar(JsonScalar::Kind::kNumber, {text, size});
  }
  bool String(const char* text, size_t size, bool /*copy*/) {
    return Scalar(JsonScalar::Kind::kString, {text, size});
  }
  bool Key(const char* text, size_t size, bool /*copy*/) {
    return Note(transcoder.Key({text, size}));
  }
  bool StartObject() { return Note(transcoder.BeginObject()); }
  bool EndObject(size_t /*members*/) { return Note(transcoder.End()); }
  bool StartArray() { return Note(transcoder.BeginList(/*is_empty=*/stream.Peek() == ']')); }
  bool EndArray(size_t /*items*/) { return Note(transcoder.End()); }

  bool Scalar(JsonScalar::Kind kind, std::string_view text) {
    return Note(transcoder.Scalar({kind, text}));
  }
  bool Note(absl::Status outcome) {
    status = std::move(outcome);
    return status.ok();
  }

  rapidjson::InsituStringStream& stream;
  Transcoder& transcoder;
  absl::Status status;
};

}  // namespace

size_t MostWireBytesFor(size_t json_bytes) {
  // The worst case is "0," in a list of google.protobuf.Value, whose 2 bytes become 14.
  return std::min(8 * json_bytes, kMaxRequestBytes);
}

absl::StatusOr<std::string> JsonToWire(std::string json, const Descriptor& type) {
  // Windows editors begin a file with a byte order mark.
  const size_t start = json.find_first_not_of(" \t\r\n", json.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  if (start == std::string::npos) return std::string();
  if (json[start] != '{') return FieldError("body", "must be a JSON object");

  // Strings are unescaped where they stand, and numbers stay text until their field is known.
  constexpr unsigned kFlags = rapidjson::kParseInsituFlag | rapidjson::kParseValidateEncodingFlag |
                              rapidjson::kParseNumbersAsStringsFlag |
                              rapidjson::kParseNanAndInfFlag | rapidjson::kParseTrailingCommasFlag;
  Transcoder transcoder(type, MostWireBytesFor(json.size()));
  const size_t size = json.size();
  // RapidJSON reads all bytes of a character before it checks any, also past the end of the text.
  json.append(3, '\0');
  rapidjson::InsituStringStream stream(&json[start]);
  JsonEvents events(stream, transcoder);
  rapidjson::ParseResult result = rapidjson::Reader().Parse<kFlags>(stream, events);
  NATGRAD_RETURN_IF_ERROR(events.status);
  // RapidJSON takes a zero byte for the end of the text, and would ignore what follows one.
  if (!result.IsError() && start + stream.Tell() != size) {
    result.Set(rapidjson::kParseErrorDocumentRootNotSingular, stream.Tell());
  }
  if (!result.IsError()) return std::move(transcoder).TakeWire();
  return FieldError("body", absl::StrCat("is not JSON at byte ", start + result.Offset(), ": ",
                                         rapidjson::GetParseError_En(result.Code())));
}

}  // namespace natgrad::server
