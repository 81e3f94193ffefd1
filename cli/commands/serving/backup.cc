// `natgrad backup` copies all sessions of a server, a data folder or a database into one file.
#include <unistd.h>

#include <csignal>
#include <iostream>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "cli/command.h"
#include "cli/exit_code.h"
#include "cli/server_connection.h"
#include "cli/shared_flags.h"
#include "cli/text/json_output.h"
#include "cli/text/terminal.h"
#include "server/backup/file.h"
#include "server/backup/watchdog.h"
#include "server/store/location.h"

namespace natgrad::cli {
namespace {

struct BackupArguments {
  // A path, or "-" for standard output.
  std::string file;
  ServerArguments server;
  std::optional<std::string> postgres;
  bool replace = false;
  bool json = false;
};

// A backup from a server is given up when no bytes come for this long. The time was not tuned: it
// must outlast a slow disk, and should not leave a scheduled backup hanging.
constexpr std::chrono::seconds kBackupStallTimeout(120);

// The path of the unfinished file, which the signal handler removes.
const char* partial_backup = "";

void RemovePartialBackup(int signal) {
  unlink(partial_backup);
  _exit(kSignalled + signal);
}

void HandleBackupSignals(void (*handler)(int)) {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, handler);
}

absl::Status BackUpServer(const BackupArguments& arguments, const backup::ByteSink& sink) {
  NATGRAD_ASSIGN_OR_RETURN(const ServerConnection connection, ConnectToServer(arguments.server));
  backup::Watchdog watchdog(kBackupStallTimeout, [&connection] { connection.client.Close(); });
  absl::Status status = connection.client.Backup([&](std::string_view bytes) {
    watchdog.NoteProgress();
    return sink(bytes);
  });
  if (status.ok() || !watchdog.stalled()) return status;
  return absl::UnavailableError("the backup made no progress for two minutes");
}

absl::Status BackUpStore(const BackupArguments& arguments, const backup::ByteSink& sink) {
  if (arguments.server.data)
    NATGRAD_RETURN_IF_ERROR(RequireStore("--data", *arguments.server.data));
  NATGRAD_ASSIGN_OR_RETURN(
      const auto reader,
      server::FreezeStore({.data = arguments.server.data, .postgres = arguments.postgres}));
  return backup::Encode(
      [&reader](const backup::PartSink& parts) { return ReadParts(*reader, std::nullopt, parts); },
      sink);
}

absl::Status BackUpTo(const BackupArguments& arguments, const backup::ByteSink& sink) {
  if (!arguments.server.data && !arguments.postgres) return BackUpServer(arguments, sink);
  return AsStoreError(BackUpStore(arguments, sink));
}

absl::Status BackUpToOutput(const BackupArguments& arguments) {
  if (isatty(STDOUT_FILENO) != 0) return FieldError("FILE", "is -, and the output is a terminal");
  return BackUpTo(arguments, [](std::string_view bytes) {
    return std::cout << bytes ? absl::OkStatus()
                              : absl::DataLossError("cannot write to standard output");
  });
}

absl::Status Backup(const BackupArguments& arguments) {
  using backup::PendingFile;
  if (arguments.file == "-") return BackUpToOutput(arguments);
  NATGRAD_ASSIGN_OR_RETURN(
      const auto file,
      PendingFile::Create(arguments.file, arguments.replace ? PendingFile::Replace::kOlderBackup
                                                            : PendingFile::Replace::kNothing));
  partial_backup = file->temporary_path().c_str();
  HandleBackupSignals(RemovePartialBackup);
  const absl::Cleanup release = [] { HandleBackupSignals(SIG_DFL); };
  NATGRAD_RETURN_IF_ERROR(
      BackUpTo(arguments, [&file](std::string_view bytes) { return file->Write(bytes); }));
  NATGRAD_ASSIGN_OR_RETURN(const backup::Tally tally, file->Publish());
  PrintRecord(arguments.json ? TallyJson(tally) : absl::StrCat("Saved ", tally.Text(), "."));
  return absl::OkStatus();
}

}  // namespace

Command BackupCommand() {
  const auto arguments = std::make_shared<BackupArguments>();
  Command command{.name = "backup",
                  .summary = "Save all sessions in one file, as they go on",
                  .examples = {"natgrad backup monday.backup --server HOST:7070",
                               "natgrad backup latest.backup --data natgrad-data --replace"},
                  .run = [arguments] { return Backup(*arguments); }};
  command.Add("FILE", &arguments->file, "The file to make, or - for standard output",
              {.required = true});
  AddServerOrDataFlags(command, arguments->server, "Or this folder, even if it is in use");
  command.Add("--postgres", &arguments->postgres, "Or this database",
              {.value_name = "URL", .excludes = {"--server", "--data"}, .secret = true});
  command.Add("--replace", &arguments->replace, "Overwrite an older backup of that name");
  AddJsonFlag(command, arguments->json);
  return command;
}

}  // namespace natgrad::cli
