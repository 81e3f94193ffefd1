#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "client/worker/forms.h"
#include "natgrad/v1/space.pb.h"

namespace natgrad::worker {

// The names that placeholders may use.
using Shapes = std::map<std::string, Shape>;
using Values = google::protobuf::Map<std::string, v1::Value>;

// Text with placeholders: {{name}}, {{name[2]}}, {{name[0][1]}}, {{name.quaternion}} and other
// forms, each also with |json. {{}} stands for "{{".
class Template {
 public:
  // An error's field is its line in `text`.
  static absl::StatusOr<Template> Parse(const std::string& text, const Shapes& shapes);

  // `values` must have the shapes that Parse was given.
  std::string Render(const Values& values) const;
  // One word, or one for each element if the template is an array's placeholder alone.
  std::vector<std::string> RenderWords(const Values& values) const;

  std::set<std::string> names() const;

 private:
  struct Placeholder {
    // The text since the last placeholder.
    std::string before;
    std::string name;
    std::string form;  // Empty: the value as it is.
    // Set for one element or one row, which is `row_length` elements from here.
    std::optional<int64_t> element;
    int64_t row_length = 0;
    bool json = false;
  };

  // The elements of each value that has been indexed, by name and form.
  using Unpacked = std::map<std::pair<std::string, std::string>, std::vector<double>>;

  static absl::StatusOr<Placeholder> ParsePlaceholder(std::string inside, const Shapes& shapes);
  static absl::Status Index(const Shape& shape, const std::vector<int>& indices,
                            Placeholder& placeholder);
  static v1::Value Select(const Placeholder& placeholder, const Values& values, Unpacked& unpacked);

  std::vector<Placeholder> placeholders_;
  std::string end_;
};

}  // namespace natgrad::worker
