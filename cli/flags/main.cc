#include "cli/flags/main.h"

#include "cli/flags/command_line.h"

namespace natgrad::cli {

int Main(int argc, char** argv) {
  CommandLine line;
  AddJobCommands(line);
  AddServerCommands(line);
  AddReadingCommands(line);
  AddTransferCommands(line);
  AddScriptCommands(line);
  AddAnalyzeCommand(line);
  AddChangingCommands(line);
  AddBackupCommands(line);
  return line.Main(argc, argv);
}

}  // namespace natgrad::cli
