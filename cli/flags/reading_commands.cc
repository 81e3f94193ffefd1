#include "cli/flags/command_line.h"

namespace natgrad::cli {

void AddReadingCommands(CommandLine& line) {
  Arguments& arguments = line.arguments();
  CLI::App& list = line.Add(List, "list", "List the sessions",
                            "natgrad list --filter 'state != stopped'\n"
                            "  natgrad list --data natgrad-data");
  line.AddServerOrData(list);
  list.add_option("--filter", arguments.filter, "A comparison of state");
  line.AddJson(list);

  CLI::App& show =
      line.Add(Show, "show", "Show a session's progress, best trial, distribution and model",
               "natgrad show filter\n  natgrad show filter --data natgrad-data --json");
  line.AddSession(show);
  line.AddJson(show);

  CLI::App& write = line.Add(Export, "export", "Print a session's trials as CSV or JSON Lines",
                             "natgrad export filter > trials.csv\n"
                             "  natgrad export filter --json --filter 'value < 0.5'");
  line.AddSession(write);
  write.add_option("--filter", arguments.filter,
                   "Comparisons of state, id or value, joined by AND");
  write.add_flag("--json", arguments.json, "The same as --format jsonl")
      ->excludes(write.add_option("--format", arguments.format, "[csv]")
                     ->transform(CLI::IsMember({"csv", "jsonl"}, CLI::ignore_case)));
}

}  // namespace natgrad::cli
