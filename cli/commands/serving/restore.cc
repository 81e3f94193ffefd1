// `natgrad restore` copies sessions into a store directly, without a server.
#include "server/backup/restore.h"

#include <spdlog/spdlog.h>

#include <cstdlib>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "cli/command.h"
#include "cli/exit_code.h"
#include "cli/server_connection.h"
#include "cli/shared_flags.h"
#include "cli/text/json_output.h"
#include "cli/text/terminal.h"
#include "server/backup/file.h"
#include "server/store/location.h"
#include "server/store/sqlite_store.h"

namespace natgrad::cli {
namespace {

struct RestoreArguments {
  // A backup file or a data folder.
  std::string source;
  std::optional<std::string> data;
  std::optional<std::string> postgres;
  bool skip_existing = false;
  bool check = false;
  bool json = false;
};

backup::Origin OriginOf(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored) ? backup::Origin::kEndedServer
                                                      : backup::Origin::kBackup;
}

absl::StatusOr<backup::PartSource> OpenRestoreSource(const std::filesystem::path& path) {
  if (OriginOf(path) == backup::Origin::kBackup) return backup::OpenBackupFile(path);
  NATGRAD_RETURN_IF_ERROR(RequireStore("SOURCE", path));
  // The folder must not be in use, or its server would accept results that the copy lacks.
  NATGRAD_ASSIGN_OR_RETURN(const std::shared_ptr<server::StoreReader> reader,
                           server::FreezeSqliteStore(path, server::OtherServer::kRefuse));
  return [reader](const backup::PartSink& sink) {
    return backup::ReadParts(*reader, std::nullopt, sink);
  };
}

absl::StatusOr<server::StoreLocation> RestoreTarget(const RestoreArguments& arguments) {
  server::StoreLocation target{.data = arguments.data, .postgres = arguments.postgres};
  if (target.data || target.postgres || arguments.check) return target;
  const char* url = std::getenv("NATGRAD_POSTGRES");
  if (url != nullptr && *url != '\0') return server::StoreLocation{.postgres = url};
  return absl::InvalidArgumentError("say where to restore, with --data DIR or --postgres URL");
}

std::string DescribeRestore(const backup::Restored& restored, bool json) {
  if (json) {
    client::JsonWriter writer;
    WriteTallyMembers(restored.copied, writer.StartObject());
    writer.Key("already_there").Integer(restored.same).Key("skipped").Integer(restored.skipped);
    return writer.EndObject().Text();
  }
  std::string text = absl::StrCat("Restored ", restored.copied.Text(), ".");
  if (restored.same > 0) absl::StrAppend(&text, " Already there: ", restored.same, ".");
  if (restored.skipped > 0) absl::StrAppend(&text, " Skipped: ", restored.skipped, ".");
  return text;
}

absl::Status CheckAndRestore(const RestoreArguments& arguments) {
  NATGRAD_ASSIGN_OR_RETURN(const server::StoreLocation target, RestoreTarget(arguments));
  NATGRAD_ASSIGN_OR_RETURN(const backup::PartSource source, OpenRestoreSource(arguments.source));
  // The source is checked first, since opening the target creates its folder or its tables.
  NATGRAD_ASSIGN_OR_RETURN(const backup::Tally held, backup::TallyOf(source));
  if (arguments.check) {
    PrintRecord(arguments.json ? TallyJson(held)
                               : absl::StrCat("It is whole, and holds ", held.Text(), "."));
    return absl::OkStatus();
  }
  NATGRAD_ASSIGN_OR_RETURN(const auto store, server::OpenStore(target));
  NATGRAD_ASSIGN_OR_RETURN(
      const backup::Restored restored,
      backup::Restore(source, OriginOf(arguments.source), *store,
                      arguments.skip_existing ? backup::Clash::kSkip : backup::Clash::kRefuse));
  PrintRecord(DescribeRestore(restored, arguments.json));
  return absl::OkStatus();
}

absl::Status Restore(const RestoreArguments& arguments) {
  // A store returns the errors that it logs, so the log would only print each of them twice.
  spdlog::set_level(spdlog::level::off);
  return AsStoreError(CheckAndRestore(arguments));
}

}  // namespace

Command RestoreCommand() {
  const auto arguments = std::make_shared<RestoreArguments>();
  Command command{.name = "restore",
                  .summary = "Copy the sessions of a backup or a data folder into a store",
                  .examples = {"natgrad restore monday.backup --data natgrad-data",
                               "natgrad restore natgrad-data --postgres postgresql://HOST/natgrad"},
                  .run = [arguments] { return Restore(*arguments); }};
  command.Add("SOURCE", &arguments->source, "A backup, or the folder of a server that has ended",
              {.required = true});
  command.Add("--data", &arguments->data, "The folder to restore into, made if missing",
              {.value_name = "DIR"});
  command.Add("--postgres", &arguments->postgres, "Or this database [NATGRAD_POSTGRES]",
              {.value_name = "URL", .excludes = {"--data"}, .secret = true});
  command.Add("--skip-existing", &arguments->skip_existing,
              "Leave out the sessions whose names are taken");
  command.Add("--check", &arguments->check, "Only read the source, and say what it holds",
              {.excludes = {"--data", "--postgres"}});
  AddJsonFlag(command, arguments->json);
  return command;
}

}  // namespace natgrad::cli
