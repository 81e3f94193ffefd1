#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "natgrad/v1/space.pb.h"

namespace natgrad::worker {

// The names that placeholders may use, each with its number of elements; a scalar has none.
using Shapes = std::map<std::string, int>;
using Values = google::protobuf::Map<std::string, v1::Value>;

// Text with placeholders: {{name}}, {{name[2]}} and {{name|json}}. {{}} stands for "{{".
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
    std::optional<int> element;
    bool json = false;
  };

  static absl::StatusOr<Placeholder> ParsePlaceholder(std::string inside, const Shapes& shapes);

  std::vector<Placeholder> placeholders_;
  std::string end_;
};

}  // namespace natgrad::worker
