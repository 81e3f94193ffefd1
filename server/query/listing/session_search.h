// Finds sessions by words in their ids and labels.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "google/protobuf/map.h"

namespace re2 {
class RE2;
}  // namespace re2

namespace natgrad::server {

class SessionSearch {
 public:
  // `text` is as ListSessionsRequest.search. Errors name that field.
  static absl::StatusOr<SessionSearch> Parse(const std::string& text);

  bool Matches(const std::string& id,
               const google::protobuf::Map<std::string, std::string>& labels) const;

 private:
  // Each word is a literal pattern, since RE2 knows the letter cases of every script.
  std::vector<std::shared_ptr<const re2::RE2>> words_;
};

}  // namespace natgrad::server
