#include "cli/flags/command_line.h"

namespace natgrad::cli {
namespace {

void AddChanges(CLI::App& fork, CLI::Option* job, Arguments& arguments) {
  ForkArguments& given = arguments.fork;
  const std::string group = "Changes, in place of a job file";
  const auto add = [&](const char* name, auto& target, const char* type, const char* description) {
    return fork.add_option(name, target, description)
        ->type_name(type)
        ->allow_extra_args(false)
        ->group(group)
        ->excludes(job);
  };
  add("--name", given.name, "NAME", "Of the new session");
  add("--bounds", given.bounds, "PARAMETER=LOW:HIGH", "An empty side stays; may be repeated");
  add("--constraint", given.constraints, "METRIC=LOW:HIGH",
      "An empty side has none; may be repeated");
  CLI::Option* minimize = add("--minimize", given.minimize, "METRIC", "The new objective");
  add("--maximize", given.maximize, "METRIC", "The new objective")->excludes(minimize);
  add("--algorithm", given.algorithm, "NAME", "With its default options");
  add("--seed", given.seed, "N", "[the old one]");
  add("--max-evaluations", arguments.max_evaluations, "N", "New evaluations [the old limit]");
  add("--target", arguments.target, "X", "[the old one, if the objective is the same]");
}

}  // namespace

void AddTransferCommands(CommandLine& line) {
  Arguments& arguments = line.arguments();
  CLI::App& import = line.Add(Import, "import", "Add results from CSV or JSON Lines to a session",
                              "natgrad import filter trials.csv");
  line.AddSession(import);
  import.add_option("FILE", arguments.file, "The file, or - for standard input")->required();
  line.AddJson(import);

  CLI::App& fork = line.Add(
      Fork, "fork", "Start a changed session from another's results",
      "natgrad fork filter wider.toml --data natgrad-data\n"
      "  natgrad fork filter --name wider --bounds r1=100:1e6 --constraint ringing_volts=:1e-4");
  line.AddSession(fork);
  AddChanges(fork, fork.add_option("JOB", arguments.job, "The new session's job file"), arguments);
  line.AddJson(fork);
}

}  // namespace natgrad::cli
