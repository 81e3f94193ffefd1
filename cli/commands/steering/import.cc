// `natgrad import` adds the results in a file to a session.
#include <filesystem>
#include <fstream>

#include "base/status_macros.h"
#include "cli/command.h"
#include "cli/import/input_file.h"
#include "cli/import/trial_importer.h"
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

// The path that identifies the input across imports: a file's canonical path, or "-" for every
// pipe, since a pipe's path changes with each command.
std::string IdentifyingPath(const std::string& path) {
  std::error_code ignored;
  if (path == "-" || !std::filesystem::is_regular_file(path, ignored)) return "-";
  return std::filesystem::canonical(path, ignored).string();
}

absl::Status Import(const ImportArguments& arguments) {
  // The input is read first, as the command that fills a pipe may hold the same data folder.
  NATGRAD_ASSIGN_OR_RETURN(std::fstream input, OpenSeekable(arguments.file));
  NATGRAD_ASSIGN_OR_RETURN(const SessionConnection connection, ConnectToSession(arguments.session));
  const client::Session& session = connection.session;
  NATGRAD_ASSIGN_OR_RETURN(TrialImporter importer,
                           TrialImporter::Open(session, IdentifyingPath(arguments.file)));
  const absl::Status status = ReadRecords(input, arguments.file, importer);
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
