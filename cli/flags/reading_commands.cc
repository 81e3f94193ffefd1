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

  CLI::App& watch =
      line.Add(Watch, "watch", "Follow a session until it stops",
               "natgrad watch filter\n  natgrad watch filter --json > progress.jsonl");
  line.AddSession(watch);
  line.AddJson(watch);

  CLI::App& report = line.Add(Report, "report", "Write a session's report as one HTML file",
                              "natgrad report filter -o filter.html --data natgrad-data");
  line.AddSession(report);
  report.add_option("-o,--output", arguments.output, "The file to write [standard output]")
      ->type_name("FILE");

  CLI::App& write = line.Add(Export, "export", "Print a session's trials as CSV or JSON Lines",
                             "natgrad export filter > trials.csv\n"
                             "  natgrad export filter --json --filter 'value < 0.5'");
  line.AddSession(write);
  write.add_option("--filter", arguments.filter,
                   "Comparisons of state, id or value, joined by AND");
  write.add_option("--order-by", arguments.order_by, "Such as value, or 'metrics.gain desc' [id]");
  write.add_flag("--json", arguments.json, "The same as --format jsonl")
      ->excludes(write.add_option("--format", arguments.format, "[csv]")
                     ->transform(CLI::IsMember({"csv", "jsonl"}, CLI::ignore_case)));
}

}  // namespace natgrad::cli
