// What a JSON value that is no object or list means as a field of a request.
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
  // As written, but a string has lost its quotes and escapes.
  std::string_view text;
};

// Writes the scalar as the field, or as one item of it. Null is NaN in what a result measured,
// since JavaScript and MATLAB write NaN so, and it is refused wherever else it is an item or a
// number.
absl::Status WriteScalar(const JsonScalar& scalar, const google::protobuf::FieldDescriptor& field,
                         WireWriter& writer);

// Whether `"field": null` is the same as leaving the field out. Never where a number belongs: that
// null may have been NaN, and leaving it out would lift a bound or drop a constraint.
bool NullLeavesUnset(const google::protobuf::FieldDescriptor& field);

// Whether the field's JSON form is an object of its message's fields.
bool TakesObject(const google::protobuf::FieldDescriptor& field);

// Says that the field is `found`, and what it must be.
absl::Status WrongForm(std::string_view found, const google::protobuf::FieldDescriptor& field);

}  // namespace natgrad::server
