// Converts between a backup's parts and the bytes of a backup file, whose layout is described in
// docs/internals/storage.md.
#pragma once

#include <functional>
#include <istream>
#include <string_view>

#include "server/backup/parts.h"

namespace natgrad::backup {

inline constexpr std::string_view kMagic = "natgrad backup\n";

using ByteSink = std::function<absl::Status(std::string_view)>;

absl::Status Encode(const PartSource& source, const ByteSink& sink);

// Reads `bytes` from the start, and passes each part to `sink` once its checksum has been verified.
// Damage is reported as INVALID_ARGUMENT, in a message that calls the file `name`.
absl::Status Decode(std::istream& bytes, const std::string& name, const PartSink& sink);

}  // namespace natgrad::backup
