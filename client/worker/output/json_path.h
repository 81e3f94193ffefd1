// Reads a simulator's numbers from JSON.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "client/worker/output/json_text.h"

namespace natgrad::worker {

// Parses the whole text as JSON. Failing that, parses the last object that begins a line, as in a
// log.
absl::StatusOr<Json> FindJson(absl::string_view text);

// Reads a number, a string that holds one, or a list of just one. Null and text such as "NA" give
// NaN.
absl::StatusOr<double> NumberOf(const Json& json);
// Reads the numbers of a list, flattening nested lists. Of an object, reads the members `keys` in
// that order.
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
