// Reads and creates files of tokens and keys.
#pragma once

#include <string>

#include "absl/status/statusor.h"

namespace natgrad::server {

// Returns the file's contents. An error gives only the cause, and the caller adds the path.
absl::StatusOr<std::string> ReadSecretFile(const std::string& path);

// Creates a file that only its owner can read, whole or not at all. Returns false, and changes
// nothing, if the file exists.
absl::StatusOr<bool> CreateSecretFile(const std::string& path, const std::string& text);

}  // namespace natgrad::server
