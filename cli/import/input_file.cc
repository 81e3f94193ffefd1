#include "cli/import/input_file.h"

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <iostream>

#include "base/field_error.h"
#include "base/status_macros.h"
#include "cli/import/spool.h"
#include "cli/import/trial_record.h"

namespace natgrad::cli {
namespace {

// Whether the input begins like a JSON object or an array of objects. Empty input counts as JSON,
// because that is what the JSON export of no trials is.
bool IsJson(std::istream& input) {
  char first = '{';
  while (input >> first && kByteOrderMark.find(first) != std::string_view::npos) first = '{';
  char second = 0;
  input >> second;
  input.clear();
  input.seekg(0);
  return first == '{' || (first == '[' && (second == '{' || second == ']'));
}

}  // namespace

absl::StatusOr<std::fstream> OpenSeekable(const std::string& path) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) return FieldError(path, "is a folder");
  std::fstream file;
  if (path != "-") {
    file.open(path, std::ios::in | std::ios::binary);
    if (!file) return FieldError(path, std::strerror(errno));
    if (std::filesystem::is_regular_file(path, ignored)) return file;
  }
  std::istream& source = path == "-" ? std::cin : file;
  NATGRAD_ASSIGN_OR_RETURN(std::fstream copy, OpenNamelessFile());
  std::string block(size_t{1} << 16U, '\0');
  while (copy && source.read(block.data(), std::ssize(block)).gcount() > 0) {
    copy.write(block.data(), source.gcount());
  }
  if (source.bad()) return FieldError(path, "cannot be read");
  if (!copy.flush() || !copy.seekg(0)) return absl::DataLossError("cannot write under TMPDIR");
  return copy;
}

absl::Status ReadRecords(std::istream& input, const std::string& path, RecordSink& sink) {
  const auto read = IsJson(input) ? ReadJsonTrials : ReadCsvTrials;
  return read(input, path == "-" ? "standard input" : path, sink);
}

}  // namespace natgrad::cli
