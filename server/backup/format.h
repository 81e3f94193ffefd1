// Parts as the bytes of a backup file.
#pragma once

#include <functional>
#include <istream>
#include <string_view>

#include "server/backup/parts.h"

namespace natgrad::backup {

inline constexpr std::string_view kMagic = "natgrad backup\n";

using ByteSink = std::function<absl::Status(std::string_view)>;

absl::Status Encode(const PartSource& source, const ByteSink& sink);

// Reads from the start. No part reaches the sink before its checksum has been checked. What is
// wrong with the bytes is INVALID_ARGUMENT, and is said of `name`.
absl::Status Decode(std::istream& bytes, const std::string& name, const PartSink& sink);

}  // namespace natgrad::backup
