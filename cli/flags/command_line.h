// Only this folder includes CLI11, which is slow to compile.
#pragma once

#include <CLI/CLI.hpp>
#include <string>

#include "cli/commands.h"

namespace natgrad::cli {

class CommandLine {
 public:
  using Command = absl::Status (*)(const Arguments&);

  CommandLine();

  int Main(int argc, char** argv);

  // Where flags put their values.
  Arguments& arguments() { return arguments_; }

  CLI::App& Add(Command command, const std::string& name, const std::string& description,
                const std::string& examples);

  // The flags that commands share.
  void AddJob(CLI::App& app);
  // With --server and --data.
  void AddSession(CLI::App& app);
  void AddServerOrData(CLI::App& app);
  CLI::Option* AddServer(CLI::App& app);
  CLI::Option* AddData(CLI::App& app, const std::string& description);
  // With the flags that say who may connect.
  void AddListen(CLI::App& app, const std::string& description);
  void AddWorkers(CLI::App& app);
  void AddJson(CLI::App& app);

 private:
  CLI::App app_{"natgrad finds the best parameters for a slow simulator.", "natgrad"};
  Arguments arguments_;
  Command chosen_ = nullptr;
};

// Each is in a file of its name.
void AddJobCommands(CommandLine& line);
void AddServerCommands(CommandLine& line);
void AddReadingCommands(CommandLine& line);
void AddTransferCommands(CommandLine& line);
void AddScriptCommands(CommandLine& line);
void AddAnalyzeCommand(CommandLine& line);
void AddChangingCommands(CommandLine& line);
void AddBackupCommands(CommandLine& line);

}  // namespace natgrad::cli
