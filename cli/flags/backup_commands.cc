#include "cli/flags/command_line.h"

namespace natgrad::cli {

void AddBackupCommands(CommandLine& line) {
  Arguments& arguments = line.arguments();
  CLI::App& backup = line.Add(Backup, "backup", "Save all sessions in one file, as they go on",
                              "natgrad backup monday.backup --server HOST:7070\n"
                              "  natgrad backup latest.backup --data natgrad-data --replace");
  backup.add_option("FILE", arguments.file, "The file to make, or - for standard output")
      ->required();
  CLI::Option* server = line.AddServer(backup);
  CLI::Option* folder =
      line.AddData(backup, "Or this folder, even if it is in use")->excludes(server);
  backup.add_option("--postgres", arguments.postgres, "Or this database")
      ->type_name("URL")
      ->excludes(server, folder);
  backup.add_flag("--replace", arguments.replace, "Overwrite an older backup of that name");
  line.AddJson(backup);

  CLI::App& restore =
      line.Add(Restore, "restore", "Copy the sessions of a backup or a data folder into a store",
               "natgrad restore monday.backup --data natgrad-data\n"
               "  natgrad restore natgrad-data --postgres postgresql://HOST/natgrad");
  restore
      .add_option("SOURCE", arguments.file, "A backup, or the folder of a server that has ended")
      ->required();
  CLI::Option* data = line.AddData(restore, "The folder to restore into, made if missing");
  CLI::Option* postgres =
      restore.add_option("--postgres", arguments.postgres, "Or this database [NATGRAD_POSTGRES]")
          ->type_name("URL")
          ->excludes(data);
  restore.add_flag("--skip-existing", arguments.skip_existing,
                   "Leave out the sessions whose names are taken");
  restore.add_flag("--check", arguments.check, "Only read the source, and say what it holds")
      ->excludes(data, postgres);
  line.AddJson(restore);
}

}  // namespace natgrad::cli
