// The shapes of parameters, and the other forms in which a template may write some of them.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "natgrad/v1/space.pb.h"

namespace natgrad::worker {

// What a template must know of a value: its dimensions, whether it is a rotation or a rigid motion,
// and whether every trial has it.
struct Shape {
  enum class Meaning : uint8_t { kNumbers, kRotation, kRigidMotion };

  int64_t rows = 0;     // A vector's elements. A scalar has none.
  int64_t columns = 0;  // Only a matrix has them.
  Meaning meaning = Meaning::kNumbers;
  // Empty if every trial has the value. Values with the same text here are present together.
  std::string condition = {};
  // Whether a formula gives the value. A format may then round it, as the point stays the same.
  bool derived = false;
  // Whether that formula needs metrics, so that no placeholder can have the value.
  bool needs_metrics = false;

  bool operator==(const Shape&) const = default;
};

// Leaves the `condition` empty.
Shape ShapeOf(const v1::Parameter& parameter);

// Returns the shape of a value in another form. `form` is a word such as "quaternion", or empty for
// the value as it is. An error gives only the cause.
absl::StatusOr<Shape> ShapeOfForm(const Shape& shape, const std::string& form);

// Converts a value to a form that ShapeOfForm accepts for the value's parameter.
v1::Value InForm(const v1::Value& value, const std::string& form);

}  // namespace natgrad::worker
