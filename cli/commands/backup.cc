#include <unistd.h>

#include <csignal>
#include <iostream>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "cli/commands.h"
#include "cli/exit_code.h"
#include "cli/service.h"
#include "cli/text/terminal.h"
#include "server/backup/file.h"
#include "server/backup/watchdog.h"
#include "server/store/location.h"

namespace natgrad::cli {
namespace {

constexpr std::chrono::seconds kBackupPatience(120);

const char* partial_backup = "";

void RemovePartialBackup(int signal) {
  unlink(partial_backup);
  _exit(kSignalled + signal);
}

void HandleBackupSignals(void (*handler)(int)) {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, handler);
}

absl::Status BackUpServer(const Arguments& arguments, const backup::ByteSink& sink) {
  NATGRAD_ASSIGN_OR_RETURN(const Service service, OpenService(arguments));
  backup::Watchdog watchdog(kBackupPatience, [&service] { service.client.Close(); });
  absl::Status status = service.client.Backup([&](std::string_view bytes) {
    watchdog.NoteProgress();
    return sink(bytes);
  });
  if (status.ok() || !watchdog.stalled()) return status;
  return absl::UnavailableError("the backup made no progress for two minutes");
}

absl::Status BackUpStore(const Arguments& arguments, const backup::ByteSink& sink) {
  if (arguments.data) NATGRAD_RETURN_IF_ERROR(RequireStore("--data", *arguments.data));
  NATGRAD_ASSIGN_OR_RETURN(
      const auto reader,
      server::FreezeStore({.data = arguments.data, .postgres = arguments.postgres}));
  return backup::Encode(
      [&reader](const backup::PartSink& parts) { return ReadParts(*reader, std::nullopt, parts); },
      sink);
}

absl::Status BackUpTo(const Arguments& arguments, const backup::ByteSink& sink) {
  if (!arguments.data && !arguments.postgres) return BackUpServer(arguments, sink);
  return OfStore(BackUpStore(arguments, sink));
}

absl::Status BackUpToOutput(const Arguments& arguments) {
  if (isatty(STDOUT_FILENO) != 0) return FieldError("FILE", "is -, and the output is a terminal");
  return BackUpTo(arguments, [](std::string_view bytes) {
    return std::cout << bytes ? absl::OkStatus()
                              : absl::DataLossError("cannot write to standard output");
  });
}

}  // namespace

absl::Status Backup(const Arguments& arguments) {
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
  PrintRecord(arguments.json ? absl::StrCat("{", tally.JsonMembers(), "}")
                             : absl::StrCat("Saved ", tally.Text(), "."));
  return absl::OkStatus();
}

}  // namespace natgrad::cli
