#pragma once

#include <string>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "client/worker/output/json_text.h"

namespace natgrad::worker {

// The whole text or, among lines of a log, the last object that begins a line.
absl::StatusOr<Json> FindJson(absl::string_view text);

// A number, text that is one, or a list of just one. NaN for null and for text such as "NA".
absl::StatusOr<double> NumberOf(const Json& json);
// Those of a list, or of lists in a list. Of an object, those of its members `keys`.
absl::StatusOr<std::vector<double>> NumbersOf(const Json& json,
                                              const std::vector<std::string>& keys);

// A place in a JSON value, such as $.cases[-1]["peak stress"]. The "$." may be left out.
class JsonPath {
 public:
  static absl::StatusOr<JsonPath> Parse(const std::string& text);
  static JsonPath OfMember(const std::string& key);

  absl::StatusOr<const Json*> Find(const Json& root) const;

 private:
  std::vector<std::variant<std::string, int>> steps_;
};

}  // namespace natgrad::worker
