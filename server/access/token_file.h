#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "server/access/grants.h"

namespace natgrad::server {

// 256 random bits, in hexadecimal.
absl::StatusOr<std::string> NewToken();

// It is opened by name each time, so that a rename or a swap of links is a change like any other.
class TokenFile {
 public:
  explicit TokenFile(std::string path) : path_(std::move(path)) {}

  // With one new token, an operator's.
  absl::Status MakeIfMissing() const;

  // The first reading, which must find a token.
  absl::StatusOr<std::vector<Grant>> Load();

  // The new grants, if the file has changed. It must read the same twice in a row, since half of a
  // reader's line is an admin's. A file that is broken or gone is logged once and changes nothing.
  std::optional<std::vector<Grant>> Poll();

 private:
  absl::Status Located(const absl::Status& status) const;

  const std::string path_;
  // A pipe can be read only once.
  bool rereadable_ = false;
  absl::StatusOr<std::string> last_read_;
  absl::StatusOr<std::string> last_judged_;
};

}  // namespace natgrad::server
