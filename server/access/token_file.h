// The file behind --token-file.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "server/access/grants.h"

namespace natgrad::server {

// Returns a new token: 256 random bits in hexadecimal.
absl::StatusOr<std::string> NewToken();

// Reads a token file and notices changes to it. The file is opened by its path each time, so
// replacing it by a rename or a new symbolic link counts as a change too.
class TokenFile {
 public:
  explicit TokenFile(std::string path) : path_(std::move(path)) {}

  // Creates the file with one new operator's token, unless the file exists.
  absl::Status MakeIfMissing() const;

  // Reads the file for the first time. It must hold at least one token.
  absl::StatusOr<std::vector<Grant>> Load();

  // Returns the new grants if the file has changed. A change counts only once two polls in a row
  // read the same text, because a half-written line "TOKEN reader" would grant the default role,
  // admin. A broken or missing file is logged once and changes nothing.
  std::optional<std::vector<Grant>> Poll();

 private:
  absl::Status WithPath(const absl::Status& status) const;

  const std::string path_;
  // False for a pipe, which can be read only once.
  bool rereadable_ = false;
  absl::StatusOr<std::string> last_read_;
  absl::StatusOr<std::string> last_parsed_;
};

}  // namespace natgrad::server
