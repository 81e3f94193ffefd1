// Parses the command line and runs the chosen command. Only this file includes CLI11, which is slow
// to compile.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>
#include <map>
#include <span>
#include <string_view>
#include <type_traits>

#include "base/status_macros.h"
#include "cli/command.h"
#include "cli/exit_code.h"
#include "cli/flag_values.h"
#include "cli/text/terminal.h"

namespace natgrad::cli {
namespace {

constexpr char kFooter[] = R"(Examples:
  natgrad run examples/filter/job.toml          everything on this machine
  natgrad serve --listen 0.0.0.0:7070 --token-file tokens --make-token
  natgrad worker job.toml --server HOST:7070    on each machine, with NATGRAD_TOKEN set

Exit codes:
  0 success          2 bad arguments or job file   4 no such session
  1 another error    3 no server answers           5 a run found no feasible trial
  6 ask: the session has stopped                   7 ask: no trial can be given now
  8 the token is missing, wrong or of too low a role
  9 should-stop: the trial is to run on
  130, 143 interrupted by SIGINT, SIGTERM

NATGRAD_SERVER stands in for --server. NATGRAD_TOKEN is sent as a bearer token.
`natgrad COMMAND --help` describes a command.)";

using OptionalText = std::optional<std::string>;

CLI::Option* BindVariable(CLI::App& app, const Flag& flag) {
  if (bool* const* is_on = std::get_if<bool*>(&flag.variable)) {
    return app.add_flag(flag.name, **is_on, flag.help);
  }
  if (flag.rules.keeps_empty) {
    OptionalText* text = std::get<OptionalText*>(flag.variable);
    return app.add_option_function<std::string>(
        flag.name, [text](const std::string& given) { *text = given; }, flag.help);
  }
  const auto bind = [&]<typename Variable>(const Variable& variable) {
    if constexpr (std::is_pointer_v<Variable>) {
      return app.add_option(flag.name, *variable, flag.help);
    } else {
      return app.add_option_function<std::string>(flag.name, variable, flag.help)
          ->trigger_on_parse();
    }
  };
  return std::visit(bind, flag.variable);
}

// Applies the rules that concern one flag alone.
void ApplyRules(const FlagRules& rules, CLI::Option& option) {
  if (!rules.value_name.empty()) option.type_name(rules.value_name);
  if (!rules.group.empty()) option.group(rules.group);
  if (rules.required) option.required();
  if (!rules.choices.empty()) option.transform(CLI::IsMember(rules.choices, CLI::ignore_case));
  if (rules.is_size) option.transform(CLI::AsSizeValue(/*kb_is_1000=*/true).description(""));
  if (rules.range) {
    option.check(CLI::Range(rules.range->first, rules.range->second).description(""));
  }
  if (rules.refuses_empty) {
    option.check([](const std::string& text) { return text.empty() ? "is empty" : ""; });
  }
  if (rules.comma_separated) {
    option.delimiter(',');
  } else if (!option.get_positional()) {
    // A flag that may be repeated must not swallow the positional arguments after it.
    option.allow_extra_args(false);
  }
}

// CLI11 takes -.5 and -inf for unknown flags, so the value is picked from what it has left over.
void AcceptNegativeValue(CLI::App& app, OptionalText& value) {
  app.allow_extras()->parse_complete_callback([&app, &value] {
    for (const std::string& extra : app.remaining()) {
      if (extra == "--") continue;
      if (value || extra.starts_with("--")) throw CLI::ExtrasError({extra});
      value = extra;
    }
  });
}

void AddSubcommand(CLI::App& program, const Command& command) {
  CLI::App& app = *program.add_subcommand(command.name, command.summary);
  std::string footer = "Examples:";
  for (const std::string& example : command.examples) footer += "\n  " + example;
  app.footer(footer);

  std::map<std::string, CLI::Option*> options;
  for (const Flag& flag : command.flags) {
    options[flag.name] = BindVariable(app, flag);
    ApplyRules(flag.rules, *options[flag.name]);
    if (flag.rules.may_be_negative) {
      AcceptNegativeValue(app, *std::get<OptionalText*>(flag.variable));
    }
  }
  for (const Flag& flag : command.flags) {
    CLI::Option& option = *options.at(flag.name);
    for (const std::string& other : flag.rules.excludes) option.excludes(options.at(other));
    if (!flag.rules.needs.empty()) option.needs(options.at(flag.rules.needs));
  }
}

// The value of a flag whose variable is a string or an optional string.
std::string TextOf(const Flag& flag) {
  if (std::string* const* text = std::get_if<std::string*>(&flag.variable)) return **text;
  return std::get<OptionalText*>(flag.variable)->value_or("");
}

// Overwrites `secret` in the process's arguments, which every user of the machine can read.
void HideInProcessList(std::string_view secret, std::span<char*> arguments) {
  for (char* argument : arguments) {
    const std::string_view text = argument;
    if (!text.ends_with(secret)) continue;
    std::fill_n(argument + text.size() - secret.size(), secret.size(), '*');
  }
}

absl::Status RunParsed(const Command& command, std::span<char*> arguments) {
  for (const Flag& flag : command.flags) {
    if (flag.rules.secret) HideInProcessList(TextOf(flag), arguments);
    if (flag.rules.must_be_utf8) NATGRAD_RETURN_IF_ERROR(RequireUtf8(flag.name, TextOf(flag)));
  }
  absl::Status status = command.run();
  if (!std::cout.flush()) status.Update(absl::DataLossError("cannot write to standard output"));
  return status;
}

int Main(int argc, char** argv) {
  CLI::App program("natgrad finds the best parameters for a slow simulator.", "natgrad");
  program.set_version_flag("--version", "natgrad " NATGRAD_VERSION);
  program.footer(kFooter);
  program.require_subcommand(0, 1);
  const std::vector<Command> commands = AllCommands();
  for (const Command& command : commands) AddSubcommand(program, command);

  try {
    program.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    return program.exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    const bool unknown = program.get_subcommands().empty() && argc > 1 && argv[1][0] != '-';
    const std::string cause =
        unknown ? "there is no command \"" + std::string(argv[1]) + '"' : error.what();
    Note("natgrad: " + cause + "\nRun with --help for more information.");
    return kBadInput;
  }
  const auto chosen = std::ranges::find_if(
      commands, [&](const Command& command) { return program.got_subcommand(command.name); });
  if (chosen == commands.end()) {
    std::cerr << program.help();
    return kBadInput;
  }
  const absl::Status status = RunParsed(*chosen, {argv, argv + argc});
  if (!status.ok() && ExitCodeOf(status) != kContinue) {
    // A server that does not know a call answers with a code and no message.
    Note("natgrad: " + (status.message().empty() ? absl::StatusCodeToString(status.code())
                                                 : std::string(status.message())));
  }
  return ExitCodeOf(status);
}

}  // namespace
}  // namespace natgrad::cli

// NOLINTNEXTLINE(bugprone-exception-escape): only a wrongly declared flag throws, at every start.
int main(int argc, char** argv) { return natgrad::cli::Main(argc, argv); }
