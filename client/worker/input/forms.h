// The shapes of parameters, and the other forms in which a template may write some of them.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "natgrad/v1/space.pb.h"

namespace natgrad::worker {

struct Shape {
  enum class Meaning : uint8_t { kNumbers, kRotation, kRigidMotion };

  int64_t rows = 0;     // A vector's elements. A scalar has none.
  int64_t columns = 0;  // Only a matrix has them.
  Meaning meaning = Meaning::kNumbers;

  bool operator==(const Shape&) const = default;
};

Shape ShapeOf(const v1::Parameter& parameter);

// A form is a word such as "quaternion", or empty for the value as it is. An error names no field.
absl::StatusOr<Shape> ShapeOfForm(const Shape& shape, const std::string& form);

// The form is one that ShapeOfForm accepts for the value's parameter.
v1::Value InForm(const v1::Value& value, const std::string& form);

}  // namespace natgrad::worker
