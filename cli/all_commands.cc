// The list of commands. A new command needs a file in a folder of commands/ and a line here.
#include <vector>

#include "cli/command.h"

// Declares a function that a file below commands/ defines, and lists the command that it returns.
#define NATGRAD_LIST_COMMAND(function) \
  extern Command function();           \
  commands.push_back(function())

namespace natgrad::cli {

std::vector<Command> AllCommands() {
  std::vector<Command> commands;
  NATGRAD_LIST_COMMAND(RunCommand);
  NATGRAD_LIST_COMMAND(CreateCommand);
  NATGRAD_LIST_COMMAND(WorkerCommand);
  NATGRAD_LIST_COMMAND(RerunCommand);
  NATGRAD_LIST_COMMAND(CancelCommand);
  NATGRAD_LIST_COMMAND(ServeCommand);
  NATGRAD_LIST_COMMAND(HealthCommand);
  NATGRAD_LIST_COMMAND(ListCommand);
  NATGRAD_LIST_COMMAND(ShowCommand);
  NATGRAD_LIST_COMMAND(WatchCommand);
  NATGRAD_LIST_COMMAND(ReportCommand);
  NATGRAD_LIST_COMMAND(ExportCommand);
  NATGRAD_LIST_COMMAND(ImportCommand);
  NATGRAD_LIST_COMMAND(ForkCommand);
  NATGRAD_LIST_COMMAND(EnqueueCommand);
  NATGRAD_LIST_COMMAND(RetractCommand);
  NATGRAD_LIST_COMMAND(LabelCommand);
  NATGRAD_LIST_COMMAND(AskCommand);
  NATGRAD_LIST_COMMAND(ShouldStopCommand);
  NATGRAD_LIST_COMMAND(TellCommand);
  NATGRAD_LIST_COMMAND(AnalyzeCommand);
  NATGRAD_LIST_COMMAND(PauseCommand);
  NATGRAD_LIST_COMMAND(ResumeCommand);
  NATGRAD_LIST_COMMAND(DeleteCommand);
  NATGRAD_LIST_COMMAND(BackupCommand);
  NATGRAD_LIST_COMMAND(RestoreCommand);
  return commands;
}

}  // namespace natgrad::cli
