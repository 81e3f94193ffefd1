#include "cli/flags/command_line.h"

namespace natgrad::cli {
namespace {

// CLI11 takes -.5 and -inf for unknown flags.
void TakeNegativeValue(const CLI::App& app, TellArguments& given) {
  for (const std::string& extra : app.remaining()) {
    if (extra == "--") continue;
    if (given.value || extra.starts_with("--")) throw CLI::ExtrasError({extra});
    given.value = extra;
  }
}

// Unlike CLI11's own binding, this tells an empty text from none.
CLI::Option* AddText(CLI::App& app, const std::string& name, std::optional<std::string>& text,
                     const std::string& description) {
  return app.add_option_function<std::string>(
      name, [&text](const std::string& given) { text = given; }, description);
}

}  // namespace

void AddScriptCommands(CommandLine& line) {
  Arguments& arguments = line.arguments();
  CLI::App& ask =
      line.Add(Ask, "ask", "Print the next trial as shell variables",
               "natgrad ask filter --json\n"
               "  trial=$(natgrad ask filter) && eval \"$trial\" && echo \"$param_r1\"");
  line.AddSession(ask);
  ask.add_option("--worker-name", arguments.worker_name, "A name to keep with the trial")
      ->type_name("NAME");
  ask.add_flag("--no-wait", arguments.no_wait, "Exit with 7 if no trial can be given now");
  line.AddJson(ask);

  CLI::App& tell =
      line.Add(Tell, "tell", "Report a trial's result",
               "natgrad tell filter \"$trial_id\" -1.5\n"
               "  natgrad tell filter 7 --metric error_db=0.3 --metric ringing_volts=1e-6\n"
               "  natgrad tell filter 7 --fail 'the mesh is invalid'");
  TellArguments& given = arguments.tell;
  line.AddSession(tell);
  tell.add_option("TRIAL", given.trial, "The trial's id")->required();
  AddText(tell, "VALUE", given.value, "The objective, unless it is among the metrics");
  tell.add_option("--metric", given.metrics, "A measurement; may be repeated")
      ->type_name("NAME=X")
      ->allow_extra_args(false);
  tell.add_option("--constraint", given.constraints, "Holds when <= 0; may be repeated")
      ->type_name("X")
      ->allow_extra_args(false);
  AddText(tell, "--residuals", given.residuals,
          "Numbers whose squares sum to the objective; - is standard input")
      ->type_name("FILE");
  CLI::Option* fail = AddText(tell, "--fail", given.failure, "This point fails, and ranks worst")
                          ->type_name("REASON");
  AddText(tell, "--interrupt", given.interruption, "This machine failed; the point goes out again")
      ->type_name("REASON")
      ->excludes(fail);
  tell.add_option("--attempt", given.attempt, "Interrupt only this attempt [the current one]");
  tell.add_option("--ticket", given.ticket, "Refuse the result if the trial is now another point")
      ->type_name("TEXT");
  line.AddJson(tell);
  tell.allow_extras()->parse_complete_callback([&tell, &given] { TakeNegativeValue(tell, given); });
}

}  // namespace natgrad::cli
