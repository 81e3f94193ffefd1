#pragma once

#include <string>

#include "absl/status/statusor.h"

namespace natgrad::server {

// The whole of a file of tokens or keys. An error gives the cause alone, without the path.
absl::StatusOr<std::string> ReadSecretFile(const std::string& path);

// Writes a file that only its owner can read, whole or not at all. Returns false if it exists.
absl::StatusOr<bool> CreateSecretFile(const std::string& path, const std::string& text);

}  // namespace natgrad::server
