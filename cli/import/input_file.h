// Opens a file of trials or designs, and reads it as CSV or JSON, whichever it is.
#pragma once

#include <fstream>
#include <string>

#include "absl/status/statusor.h"
#include "cli/import/record_sink.h"

namespace natgrad::cli {

// Opens a path, or standard input for "-". The readers need to seek, so a pipe is first copied to a
// temporary file.
absl::StatusOr<std::fstream> OpenSeekable(const std::string& path);

// Reads all of the input that was opened at `path`. Errors read "FILE:LINE: PLACE: CAUSE".
absl::Status ReadRecords(std::istream& input, const std::string& path, RecordSink& sink);

}  // namespace natgrad::cli
