// Converts a JSON null, boolean, number or string to the value of a request's field.
#pragma once

#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "google/protobuf/descriptor.h"
#include "server/request/wire_writer.h"

namespace natgrad::server {

struct JsonScalar {
  enum class Kind : uint8_t { kNull, kBool, kNumber, kString };

  Kind kind = Kind::kNull;
  // The value as it was written, except that a string is unquoted and unescaped.
  std::string_view text;
};

// Writes the scalar as the field, or as one item of it. In a result's measurements null means NaN,
// because JavaScript and MATLAB write NaN that way. Any other number or list item refuses null.
absl::Status WriteScalar(const JsonScalar& scalar, const google::protobuf::FieldDescriptor& field,
                         WireWriter& writer);

// Whether `"field": null` is the same as leaving the field out. Never where a number belongs: that
// null may have been NaN, and leaving it out would lift a bound or drop a constraint.
bool NullLeavesUnset(const google::protobuf::FieldDescriptor& field);

// Whether the field's JSON form is an object of its message's fields.
bool TakesObject(const google::protobuf::FieldDescriptor& field);

// Returns the error "is FOUND; it must be ...", with the form that the field expects.
absl::Status WrongForm(std::string_view found, const google::protobuf::FieldDescriptor& field);

}  // namespace natgrad::server
