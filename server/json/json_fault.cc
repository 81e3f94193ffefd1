#include "server/json/json_fault.h"

#include <map>
#include <memory>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "google/protobuf/duration.pb.h"
#include "google/protobuf/struct.pb.h"
#include "google/protobuf/timestamp.pb.h"
#include "google/protobuf/util/json_util.h"

namespace natgrad::server {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using JsonValue = google::protobuf::Value;
using JsonMembers = std::map<std::string, const JsonValue*>;

constexpr size_t kMaxQuotedBytes = 300;
// As a tree, a text takes up to fifty times its size.
constexpr size_t kMaxExaminedBytes = 4 << 20;

// A quotation may be cut within a character.
std::string Excerpt(absl::string_view text) {
  return absl::StrReplaceAll(absl::CHexEscape(text.substr(0, kMaxQuotedBytes)),
                             {{"\\\"", "\""}, {"\\'", "'"}});
}

std::string TextOf(const JsonValue& value) {
  std::string text;
  (void)google::protobuf::util::MessageToJsonString(value, &text);
  return text;
}

// By name, so that the same body always gets the same error.
JsonMembers MembersOf(const JsonValue& object) {
  JsonMembers members;
  for (const auto& [name, value] : object.struct_value().fields()) members[name] = &value;
  return members;
}

const FieldDescriptor* FieldNamed(const Descriptor& type, const std::string& name) {
  const FieldDescriptor* field = type.FindFieldByName(name);
  return field != nullptr ? field : type.FindFieldByCamelcaseName(name);
}

// Whether the parser takes `value` as the field, or as one item of it.
bool ParsesAs(const FieldDescriptor& field, const JsonValue& value) {
  const std::unique_ptr<google::protobuf::Message> message(
      google::protobuf::MessageFactory::generated_factory()
          ->GetPrototype(field.containing_type())
          ->New());
  const std::string text = absl::StrCat("{\"", field.name(), "\":", TextOf(value), "}");
  return google::protobuf::util::JsonStringToMessage(text, message.get()).ok();
}

std::string ExpectedForm(const FieldDescriptor& field) {
  if (const google::protobuf::EnumDescriptor* type = field.enum_type()) {
    std::vector<std::string> names(type->value_count());
    for (int i = 0; i < names.size(); ++i) names[i] = type->value(i)->name();
    return "one of " + absl::StrJoin(names, ", ");
  }
  if (field.message_type() == google::protobuf::Duration::descriptor()) {
    return R"(a duration such as "1.5s")";
  }
  if (field.message_type() == google::protobuf::Timestamp::descriptor()) {
    return R"(a time such as "2030-01-31T12:00:00Z")";
  }
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return "an object";
    case FieldDescriptor::CPPTYPE_STRING:
      return field.type() == FieldDescriptor::TYPE_BYTES ? "Base64" : "a string";
    case FieldDescriptor::CPPTYPE_BOOL:
      return "true or false";
    case FieldDescriptor::CPPTYPE_DOUBLE:
    case FieldDescriptor::CPPTYPE_FLOAT:
      return "a number";
    default:
      return absl::StrCat("a whole number that fits ", field.type_name());
  }
}

absl::Status CheckObject(const std::string& path, const JsonValue& object, const Descriptor& type);

absl::Status CheckItem(const std::string& path, const JsonValue& item,
                       const FieldDescriptor& field) {
  if (ParsesAs(field, item)) return absl::OkStatus();
  const Descriptor* type = field.message_type();
  // Protobuf's own types have forms of their own.
  if (item.has_struct_value() && type != nullptr && type->file()->package() != "google.protobuf") {
    return CheckObject(path + ".", item, *type);
  }
  return FieldError(
      path, absl::StrCat("is ", Excerpt(TextOf(item)), "; it must be ", ExpectedForm(field)));
}

absl::Status CheckMember(const std::string& path, const JsonValue& value,
                         const FieldDescriptor& field) {
  if (field.is_map() && value.has_struct_value()) {
    for (const auto& [key, item] : MembersOf(value)) {
      NATGRAD_RETURN_IF_ERROR(CheckItem(absl::StrCat(path, "[\"", Excerpt(key), "\"]"), *item,
                                        *field.message_type()->map_value()));
    }
    return absl::OkStatus();
  }
  if (field.is_map() || !field.is_repeated() || !value.has_list_value()) {
    return CheckItem(path, value, field);
  }
  if (ParsesAs(field, value)) return absl::OkStatus();
  for (int i = 0; i < value.list_value().values_size(); ++i) {
    NATGRAD_RETURN_IF_ERROR(
        CheckItem(absl::StrCat(path, "[", i, "]"), value.list_value().values(i), field));
  }
  return absl::OkStatus();
}

absl::Status CheckObject(const std::string& path, const JsonValue& object, const Descriptor& type) {
  std::map<const google::protobuf::OneofDescriptor*, std::string> chosen;
  for (const auto& [name, value] : MembersOf(object)) {
    const FieldDescriptor* field = FieldNamed(type, name);
    if (field == nullptr) return FieldError(path + Excerpt(name), "is not a field of this request");
    const std::string place = absl::StrCat(path, field->name());
    NATGRAD_RETURN_IF_ERROR(CheckMember(place, *value, *field));
    if (field->real_containing_oneof() == nullptr || value->has_null_value()) continue;
    const auto [first, is_first] = chosen.emplace(field->containing_oneof(), field->name());
    if (!is_first) return FieldError(place, "cannot be given together with " + first->second);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status JsonFault(absl::string_view text, const Descriptor& type,
                       const std::string& complaint) {
  if (text.size() <= kMaxExaminedBytes) {
    JsonValue body;
    const auto syntax =
        google::protobuf::util::JsonStringToMessage({text.data(), text.size()}, &body);
    if (!syntax.ok()) {
      return FieldError("body", "is not JSON: " + Excerpt(std::string(syntax.message())));
    }
    NATGRAD_RETURN_IF_ERROR(CheckObject("", body, type));
  }
  return FieldError("body", Excerpt(complaint));
}

}  // namespace natgrad::server
