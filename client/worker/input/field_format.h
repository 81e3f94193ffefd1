// Writes values in the printf formats that placeholders may have, as in {{x|8.3f}}.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "natgrad/v1/space.pb.h"

namespace natgrad::worker {

// A printf format for one value, such as "8.3f". Its errors give only the cause, and the caller
// adds the place.
class FieldFormat {
 public:
  static absl::StatusOr<FieldFormat> Parse(const std::string& text);

  // Writes the scalar as printf would, even if the text is wider than the field.
  std::string Write(const v1::Value& scalar) const;

  // Fills the text up with spaces to the field's width.
  std::string Pad(const std::string& text) const;

  // Refuses a text that is too wide for the field. The error calls it `shown`.
  absl::Status CheckWidth(const std::string& text, const std::string& shown) const;

  // Refuses a scalar that is too wide for the field, or that would be written as another value.
  absl::Status Check(const v1::Value& scalar) const;

  // Whether some reals lose digits in this format.
  bool Rounds() const;

  // Lowers `precision` to what this format can write. The format must be one that rounds.
  // Returns whether the precision was higher.
  bool Limit(v1::Precision& precision) const;

 private:
  // The digits that the conversions e and g keep.
  int SignificantDigits() const;

  std::string flags_;
  int width_ = 0;
  // Negative if the format gives none, so that printf's default applies.
  int precision_ = -1;
  char conversion_ = 's';
};

}  // namespace natgrad::worker
