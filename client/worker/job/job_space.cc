// Reads a job file's [space]. The types are the fields of Parameter.kind in space.proto, and the
// keys of each type are the fields of its message, so a new kind of parameter needs no code here.
#include <algorithm>
#include <limits>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "client/worker/job/job_sections.h"

namespace natgrad::worker {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using Type = Entry::Type;

// Reads one number, or a list of them.
std::vector<double> ReadNumbers(const Entry& entry) {
  if (entry && entry.type() != Type::kList) return {entry.Number()};
  std::vector<double> numbers;
  for (const Entry& item : entry.Items()) numbers.push_back(item.Number());
  return numbers;
}

v1::Value ReadScalar(const Entry& entry) {
  using Limits = std::numeric_limits<int64_t>;
  v1::Value value;
  switch (entry.type()) {
    case Type::kBoolean:
      value.set_boolean(entry.Boolean());
      break;
    case Type::kInteger:
      value.set_integer(entry.Integer(Limits::min(), Limits::max()));
      break;
    case Type::kReal:
      value.set_real(entry.Number());
      break;
    case Type::kText:
      value.set_text(entry.Text());
      break;
    default:
      entry.Fail("must be a number, text, true or false");
  }
  return value;
}

// The word for SERIES_E24 is "e24".
int ReadEnum(const Entry& entry, const google::protobuf::EnumDescriptor& type) {
  // The first value of an enum is PREFIX_UNSPECIFIED, which has no word.
  const size_t prefix = type.value(0)->name().rfind('_') + 1;
  std::vector<std::string> words;
  for (int i = 1; i < type.value_count(); ++i) {
    words.push_back(absl::AsciiStrToLower(type.value(i)->name().substr(prefix)));
  }
  const auto word = std::ranges::find(words, entry.Word(words));
  return type.value(1 + static_cast<int>(word - words.begin()))->number();
}

// Sizes, lists of options and the bounds of a scalar are required. Other keys may be absent.
void ReadField(const Entry& entry, const FieldDescriptor& field, Message& kind) {
  const google::protobuf::Reflection& reflection = *kind.GetReflection();
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      reflection.SetInt32(&kind, &field, static_cast<int32_t>(entry.Integer(1)));
      break;
    case FieldDescriptor::CPPTYPE_DOUBLE:
      if (field.is_repeated()) {
        for (const double number : ReadNumbers(entry)) reflection.AddDouble(&kind, &field, number);
      } else if (entry || field.name() == "lower" || field.name() == "upper") {
        reflection.SetDouble(&kind, &field, entry.Number());
      }
      break;
    case FieldDescriptor::CPPTYPE_BOOL:
      if (entry) reflection.SetBool(&kind, &field, entry.Boolean());
      break;
    case FieldDescriptor::CPPTYPE_ENUM:
      if (entry) reflection.SetEnumValue(&kind, &field, ReadEnum(entry, *field.enum_type()));
      break;
    case FieldDescriptor::CPPTYPE_MESSAGE:  // A list of options.
      if (!entry) entry.Fail("is required");
      for (const Entry& option : entry.Items()) {
        reflection.AddMessage(&kind, &field)->CopyFrom(ReadScalar(option));
      }
      break;
    default:
      if (entry) entry.Fail("cannot be set in a job file");
  }
}

void ReadKind(const Entry& entry, Message& kind) {
  const google::protobuf::Descriptor& fields = *kind.GetDescriptor();
  std::vector<std::string> keys = {"type"};
  for (int i = 0; i < fields.field_count(); ++i) keys.emplace_back(fields.field(i)->name());
  keys.insert(keys.end(), {"initial", "when"});
  entry.Allow(keys);
  for (int i = 0; i < fields.field_count(); ++i) {
    ReadField(entry[std::string(fields.field(i)->name())], *fields.field(i), kind);
  }
}

std::vector<std::string> KindNames() {
  const google::protobuf::OneofDescriptor& kinds =
      *v1::Parameter::descriptor()->FindOneofByName("kind");
  std::vector<std::string> names;
  names.reserve(kinds.field_count());
  for (int i = 0; i < kinds.field_count(); ++i) names.emplace_back(kinds.field(i)->name());
  return names;
}

v1::Parameter ReadParameter(const Entry& entry, const std::string& field) {
  v1::Parameter parameter;
  parameter.set_name(entry.key());
  const std::string type = entry["type"].Word(KindNames());
  const FieldDescriptor* chosen = v1::Parameter::descriptor()->FindFieldByName(type);
  ReadKind(entry, *v1::Parameter::GetReflection()->MutableMessage(&parameter, chosen));
  if (entry["initial"]) {
    *parameter.mutable_initial() = ReadValue(entry["initial"].As(field + ".initial"));
  }
  if (const Entry when = entry["when"].As(field + ".when")) {
    parameter.set_when(when.Text());
    if (parameter.when().empty()) when.Fail(R"(needs a condition, such as "solver == 'sor'")");
  }

  const std::string kind = absl::StrCat(field, ".", type);
  entry.As(field).As(field + ".name").As(kind);
  for (const Entry& member : entry.Members()) member.As(absl::StrCat(kind, ".", member.key()));
  return parameter;
}

}  // namespace

v1::Value ReadValue(const Entry& entry) {
  if (entry.type() != Type::kList) return ReadScalar(entry);
  v1::Value value;
  v1::Array& array = *value.mutable_array();
  const std::vector<Entry> rows = entry.Items();
  if (rows.empty() || rows.front().type() != Type::kList) {
    for (const double number : ReadNumbers(entry)) array.add_values(number);
    return value;
  }
  const size_t columns = rows.front().Items().size();
  array.add_shape(rows.size());
  array.add_shape(columns);
  for (const Entry& row : rows) {
    if (row.Items().size() != columns) {
      row.Fail(absl::StrCat("must have ", columns, " numbers, as the first row does"));
    }
    for (const double number : ReadNumbers(row)) array.add_values(number);
  }
  return value;
}

void ReadSpace(const Entry& space, v1::Spec& spec) {
  for (const Entry& entry : space.As("session.spec.parameters").Members()) {
    const std::string field = absl::StrCat("session.spec.parameters[", spec.parameters_size(), "]");
    *spec.add_parameters() = ReadParameter(entry, field);
  }
  if (spec.parameters().empty()) space.Fail("needs at least one parameter");
}

}  // namespace natgrad::worker
