// One placeholder of a template: which value it stands for, and how that value is written.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "client/worker/input/field_format.h"
#include "client/worker/input/forms.h"
#include "natgrad/v1/session.pb.h"

namespace natgrad::worker {

// The shape of each name that placeholders may use.
using Shapes = std::map<std::string, Shape>;
// A trial's values by name. An inactive parameter is absent.
using Values = google::protobuf::Map<std::string, v1::Value>;

// The elements of each value that has been indexed, by name and form. It lets the placeholders of
// one template unpack a long array only once.
using UnpackedValues = std::map<std::pair<std::string, std::string>, std::vector<double>>;

// Returns the shape of `name`, or an error that suggests another name.
absl::StatusOr<Shape> FindShape(const Shapes& shapes, const std::string& name);

// {{name}}, {{name[2]}}, {{name[0][1]}}, {{name.quaternion}} or another form. It may go on with
// |json or a format such as |8.3f, and then with |else=TEXT or |omit for an absent value.
class Placeholder {
 public:
  // Parses what stands between the braces. An error gives only the cause.
  static absl::StatusOr<Placeholder> Parse(std::string inside, const Shapes& shapes);

  const std::string& name() const { return name_; }
  std::string InBraces() const { return "{{" + text_ + "}}"; }
  // Whether an absent value takes its whole line with it.
  bool omits_line() const { return omits_line_; }
  bool allows_absence() const { return omits_line_ || fallback_; }

  // See the methods of these names in Template. Errors name the placeholder.
  // The first returns whether it lowered a precision.
  absl::StatusOr<bool> LimitPrecisions(v1::Spec& spec) const;
  absl::Status CheckFormats(const Values& values, UnpackedValues& unpacked) const;

  // Writes a scalar or JSON as one word, and an array as one word for each element.
  std::vector<std::string> Words(const Values& values, UnpackedValues& unpacked) const;

 private:
  // These three each take their part off the end of `name_`.
  absl::Status TakeFallback(const Shapes& shapes);
  absl::Status TakeFormat(const Shapes& shapes);
  absl::Status TakeFormAndIndices(const Shapes& shapes);
  // Checks `indices` against the shape, and sets `element_` and `row_length_`.
  absl::Status Index(const Shape& shape, const std::vector<int>& indices);

  // Returns the value, row or element that the placeholder stands for.
  v1::Value Select(const Values& values, UnpackedValues& unpacked) const;
  std::vector<std::string> FallbackWords() const;

  std::string text_;  // What stands between the braces.
  std::string name_;
  std::string form_;  // Empty: the value as it is.
  // Set if the placeholder is indexed: the offset of its element, or of the first of the
  // `row_length_` elements of its row.
  std::optional<int64_t> element_;
  int64_t row_length_ = 0;
  bool is_array_ = false;
  bool is_derived_ = false;
  bool json_ = false;
  std::optional<FieldFormat> format_;
  std::optional<std::string> fallback_;
  bool omits_line_ = false;
};

}  // namespace natgrad::worker
