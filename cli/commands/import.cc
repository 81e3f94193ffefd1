// `natgrad import` adds the results in a file to a session.
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "base/field_error.h"
#include "base/status_macros.h"
#include "cli/command.h"
#include "cli/import/spool.h"
#include "cli/import/trial_importer.h"
#include "cli/import/trial_record.h"
#include "cli/server_connection.h"
#include "cli/shared_flags.h"

namespace natgrad::cli {
namespace {

struct ImportArguments {
  SessionArguments session;
  // A path, or "-" for standard input.
  std::string file;
  bool json = false;
};

// Opens the input. The readers need to seek, so a pipe is first copied to a temporary file.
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

// The path that identifies the input across imports: a file's canonical path, or "-" for every
// pipe, since a pipe's path changes with each command.
std::string IdentifyingPath(const std::string& path) {
  std::error_code ignored;
  if (path == "-" || !std::filesystem::is_regular_file(path, ignored)) return "-";
  return std::filesystem::canonical(path, ignored).string();
}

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

absl::Status Import(const ImportArguments& arguments) {
  // The input is read first, as the command that fills a pipe may hold the same data folder.
  NATGRAD_ASSIGN_OR_RETURN(std::fstream input, OpenSeekable(arguments.file));
  NATGRAD_ASSIGN_OR_RETURN(const SessionConnection connection, ConnectToSession(arguments.session));
  const client::Session& session = connection.session;
  NATGRAD_ASSIGN_OR_RETURN(TrialImporter importer,
                           TrialImporter::Open(session, IdentifyingPath(arguments.file)));
  const auto read = IsJson(input) ? ReadJsonTrials : ReadCsvTrials;
  const absl::Status status =
      read(input, arguments.file == "-" ? "standard input" : arguments.file, importer);
  if (status.ok()) return importer.Finish(arguments.json);
  return {status.code(), std::string(status.message()) + "\nNothing was imported."};
}

}  // namespace

Command ImportCommand() {
  const auto arguments = std::make_shared<ImportArguments>();
  Command command{.name = "import",
                  .summary = "Add results from CSV or JSON Lines to a session",
                  .examples = {"natgrad import filter trials.csv"},
                  .run = [arguments] { return Import(*arguments); }};
  AddSessionFlags(command, arguments->session);
  command.Add("FILE", &arguments->file, "The file, or - for standard input", {.required = true});
  AddJsonFlag(command, arguments->json);
  return command;
}

}  // namespace natgrad::cli
