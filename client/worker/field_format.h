#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "natgrad/v1/space.pb.h"

namespace natgrad::worker {

// A printf format for one value, such as "8.3f". Errors are bare causes.
class FieldFormat {
 public:
  static absl::StatusOr<FieldFormat> Parse(const std::string& text);

  // As printf would write the scalar, even if that is wider than the field.
  std::string Write(const v1::Value& scalar) const;

  // Refuses a scalar that the format cannot hold, or that it would round to a value which
  // `parameter` does not allow. `element` is the scalar's place in a vector.
  absl::Status Check(const v1::Value& scalar, const v1::Parameter& parameter, int element) const;

 private:
  std::string flags_;
  int width_ = 0;
  // Negative: printf's default.
  int precision_ = -1;
  char conversion_ = 's';
};

}  // namespace natgrad::worker
