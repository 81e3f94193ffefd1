// Fills a trial's values into the placeholders of an argument, a variable or an input file.
#pragma once

#include <map>
#include <optional>
#include <set>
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
using Values = google::protobuf::Map<std::string, v1::Value>;

// Text with placeholders: {{name}}, {{name[2]}}, {{name[0][1]}}, {{name.quaternion}} and other
// forms, each also with |json or a format such as |8.3f. {{}} stands for "{{".
class Template {
 public:
  // The field of an error is the number of its line in `text`.
  static absl::StatusOr<Template> Parse(const std::string& text, const Shapes& shapes);

  // Lowers the precision of each real and vector in `spec` to what its formats here can write, so
  // that the server proposes no other values. The error names the placeholder.
  absl::Status LimitPrecisions(v1::Spec& spec) const;

  // In the next three methods, `values` must have the shapes that Parse was given.
  //
  // Refuses values that a format would not write faithfully. The error names the placeholder.
  absl::Status CheckFormats(const Values& values) const;
  std::string Render(const Values& values) const;
  // Renders a command-line argument. A template that is only an array's placeholder gives one
  // argument for each element.
  std::vector<std::string> RenderWords(const Values& values) const;

  // The names that the placeholders use.
  std::set<std::string> names() const;

 private:
  struct Placeholder {
    // The text since the last placeholder.
    std::string before;
    // What stands between the braces.
    std::string text;
    std::string name;
    std::string form;  // Empty: the value as it is.
    // Set if the placeholder is indexed: the offset of its element, or of the first of the
    // `row_length` elements of its row.
    std::optional<int64_t> element;
    int64_t row_length = 0;
    bool json = false;
    std::optional<FieldFormat> format;
  };

  // The elements of each value that has been indexed, by name and form.
  using Unpacked = std::map<std::pair<std::string, std::string>, std::vector<double>>;

  static absl::StatusOr<Placeholder> ParsePlaceholder(std::string inside, const Shapes& shapes);
  // Checks `indices` against the shape, and sets the placeholder's `element` and `row_length`.
  static absl::Status Index(const Shape& shape, const std::vector<int>& indices,
                            Placeholder& placeholder);
  // Returns the value, row or element that the placeholder stands for.
  static v1::Value Select(const Placeholder& placeholder, const Values& values, Unpacked& unpacked);
  // Writes a scalar as one word, and an array as one word for each element.
  static std::vector<std::string> Words(const Placeholder& placeholder, const v1::Value& value);

  std::vector<Placeholder> placeholders_;
  std::string end_;
};

}  // namespace natgrad::worker
