#pragma once

#include <google/protobuf/struct.pb.h>

#include <string>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"

namespace natgrad::worker {

using Json = google::protobuf::Value;

// The whole text or, among lines of a log, the last object that begins a line. NaN and Infinity
// may stand without quotes, as Python writes them.
absl::StatusOr<Json> FindJson(absl::string_view text);

// A number, or text that is one.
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
