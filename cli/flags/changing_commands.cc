#include "cli/flags/command_line.h"

namespace natgrad::cli {

void AddChangingCommands(CommandLine& line) {
  Arguments& arguments = line.arguments();
  CLI::App& pause = line.Add(Pause, "pause", "Hand out no more trials; results are still accepted",
                             "natgrad pause filter");
  line.AddSession(pause);
  line.AddJson(pause);

  CLI::App& resume =
      line.Add(Resume, "resume", "Go on after a pause, or with a larger budget",
               "natgrad resume filter\n  natgrad resume filter --max-evaluations 5000");
  line.AddSession(resume);
  resume.add_option("--max-evaluations", arguments.max_evaluations, "The new total");
  resume.add_option("--max-duration", arguments.max_duration, "The new total, such as 1h30m");
  resume.add_flag("--no-target", arguments.no_target, "Remove the target")
      ->excludes(resume.add_option("--target", arguments.target, "The new target value"));
  line.AddJson(resume);

  line.AddSession(
      line.Add(Delete, "delete", "Remove a session and all its trials", "natgrad delete filter"));
}

}  // namespace natgrad::cli
