#include "server/http/binding.h"

#include <re2/re2.h>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "google/protobuf/field_mask.pb.h"

namespace natgrad::server {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

bool IsUtf8(const std::string& text) {
  static const RE2 characters(R"([\x{0}-\x{D7FF}\x{E000}-\x{10FFFF}]*)");
  return RE2::FullMatch(text, characters);
}

std::string SnakeCase(absl::string_view name) {
  std::string snake;
  for (const char letter : name) {
    if (absl::ascii_isupper(letter)) snake += '_';
    snake += absl::ascii_tolower(letter);
  }
  return snake;
}

// A value may be named in full, as "EXPORT_FORMAT_CSV", or without its enum's prefix, as "csv".
absl::StatusOr<int> EnumNumberOf(const google::protobuf::EnumDescriptor& type,
                                 const std::string& text) {
  // The first value of each enum is PREFIX_UNSPECIFIED.
  const size_t prefix_size = type.value(0)->name().rfind('_') + 1;
  std::vector<std::string> short_names;
  for (int i = 1; i < type.value_count(); ++i) {
    const google::protobuf::EnumValueDescriptor& value = *type.value(i);
    short_names.push_back(absl::AsciiStrToLower(value.name().substr(prefix_size)));
    if (text == value.name() || text == short_names.back()) return value.number();
  }
  return absl::InvalidArgumentError(
      absl::StrCat("is \"", text, "\"; it must be ", absl::StrJoin(short_names, " or ")));
}

absl::Status SetFromText(const FieldDescriptor& field, const std::string& text, Message& message) {
  const google::protobuf::Reflection& fields = *message.GetReflection();
  const auto expected = [&](const char* kind) {
    return absl::InvalidArgumentError(absl::StrCat("is \"", text, "\"; it must be ", kind));
  };
  if (field.cpp_type() == FieldDescriptor::CPPTYPE_STRING) {
    const std::string in_body = fields.GetString(message, &field);
    if (!in_body.empty() && in_body != text) {
      return absl::InvalidArgumentError("differs between the URL and the body");
    }
    fields.SetString(&message, &field, text);
  } else if (field.cpp_type() == FieldDescriptor::CPPTYPE_INT32) {
    int32_t number = 0;
    if (!absl::SimpleAtoi(text, &number)) return expected("a whole number of 32 bits");
    fields.SetInt32(&message, &field, number);
  } else if (field.cpp_type() == FieldDescriptor::CPPTYPE_INT64) {
    int64_t number = 0;
    if (!absl::SimpleAtoi(text, &number)) return expected("a whole number");
    fields.SetInt64(&message, &field, number);
  } else if (field.cpp_type() == FieldDescriptor::CPPTYPE_BOOL) {
    bool truth = false;
    if (!absl::SimpleAtob(text, &truth)) return expected("true or false");
    fields.SetBool(&message, &field, truth);
  } else if (field.cpp_type() == FieldDescriptor::CPPTYPE_ENUM) {
    NATGRAD_ASSIGN_OR_RETURN(const int number, EnumNumberOf(*field.enum_type(), text));
    fields.SetEnumValue(&message, &field, number);
  } else if (field.message_type() == google::protobuf::FieldMask::descriptor()) {
    auto& mask =
        static_cast<google::protobuf::FieldMask&>(*fields.MutableMessage(&message, &field));
    for (const absl::string_view name : absl::StrSplit(text, ',', absl::SkipEmpty())) {
      // A label's key is the user's own text, and keeps its capitals.
      mask.add_paths(absl::StartsWith(name, "labels.") ? std::string(name) : SnakeCase(name));
    }
  } else {
    return absl::InvalidArgumentError("belongs in the body, not in the URL");
  }
  return absl::OkStatus();
}

// A list of ids may be given with commas between them, by repeating its name, or both.
absl::Status AddIdsFromText(const FieldDescriptor& field, const std::string& text,
                            Message& message) {
  for (const absl::string_view item : absl::StrSplit(text, ',', absl::SkipEmpty())) {
    int64_t id = 0;
    if (!absl::SimpleAtoi(item, &id)) {
      return absl::InvalidArgumentError(
          absl::StrCat("is \"", text, "\"; it must be whole numbers with commas between them"));
    }
    message.GetReflection()->AddInt64(&message, &field, id);
  }
  return absl::OkStatus();
}

absl::Status BindWithin(absl::string_view path, const std::string& text, Message& message) {
  const std::pair<std::string, std::string> names = absl::StrSplit(path, absl::MaxSplits('.', 1));
  const FieldDescriptor* field = message.GetDescriptor()->FindFieldByName(names.first);
  const bool nested = !names.second.empty();
  if (field == nullptr || (nested && field->message_type() == nullptr)) {
    return absl::InvalidArgumentError("is not a field of this request");
  }
  if (field->is_repeated()) {
    if (field->name() == "trial_ids") return AddIdsFromText(*field, text, message);
    return absl::InvalidArgumentError("belongs in the body, not in the URL");
  }
  if (!nested) return SetFromText(*field, text, message);
  return BindWithin(names.second, text, *message.GetReflection()->MutableMessage(&message, field));
}

}  // namespace

std::string PercentDecoded(std::string_view text) {
  std::string decoded;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '%' && i + 2 < text.size() && absl::ascii_isxdigit(text[i + 1]) &&
        absl::ascii_isxdigit(text[i + 2])) {
      decoded += static_cast<char>(std::stoi(std::string(text.substr(i + 1, 2)), nullptr, 16));
      i += 2;
    } else {
      decoded += text[i];
    }
  }
  return decoded;
}

std::vector<std::pair<std::string, std::string>> QueryOf(const std::string& target) {
  const size_t mark = target.find('?');
  if (mark == std::string::npos) return {};
  const std::string query = absl::StrReplaceAll(target.substr(mark + 1), {{"+", " "}});
  std::vector<std::pair<std::string, std::string>> fields;
  for (const absl::string_view field : absl::StrSplit(query, '&', absl::SkipEmpty())) {
    const std::pair<std::string, std::string> parts =
        absl::StrSplit(field, absl::MaxSplits('=', 1));
    fields.emplace_back(PercentDecoded(parts.first), PercentDecoded(parts.second));
  }
  return fields;
}

absl::Status BindField(const std::string& path, const std::string& text, Message& request) {
  const std::string field = absl::CHexEscape(SnakeCase(path));
  if (field.size() > 100) return FieldError("query", "has a name that is too long for a field");
  if (!IsUtf8(text)) return FieldError(field, "must be UTF-8");
  return Within(field, BindWithin(field, text, request));
}

}  // namespace natgrad::server
