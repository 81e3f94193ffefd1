#include "cli/flags/command_line.h"

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <span>
#include <string_view>

#include "cli/exit_code.h"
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
  130, 143 interrupted by SIGINT, SIGTERM

NATGRAD_SERVER stands in for --server. NATGRAD_TOKEN is sent as a bearer token.
`natgrad COMMAND --help` describes a command.)";

// Every user of the machine can read a process's arguments, and a URL may hold a password.
void HideInProcessList(std::string_view value, std::span<char*> arguments) {
  for (char* argument : arguments) {
    const std::string_view text = argument;
    if (!text.ends_with(value)) continue;
    std::fill_n(argument + text.size() - value.size(), value.size(), '*');
  }
}

}  // namespace

CommandLine::CommandLine() {
  const char* server = std::getenv("NATGRAD_SERVER");
  if (server != nullptr) arguments_.server = server;
  app_.set_version_flag("--version", "natgrad " NATGRAD_VERSION);
  app_.footer(kFooter);
  app_.require_subcommand(0, 1);
}

int CommandLine::Main(int argc, char** argv) {
  try {
    app_.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app_.exit(request);
  } catch (const CLI::ParseError& error) {
    const bool unknown = app_.get_subcommands().empty() && argc > 1 && argv[1][0] != '-';
    const std::string cause =
        unknown ? "there is no command \"" + std::string(argv[1]) + '"' : error.what();
    Note("natgrad: " + cause + "\nRun with --help for more information.");
    return kBadInput;
  }
  if (chosen_ == nullptr) {
    std::cerr << app_.help();
    return kBadInput;
  }
  if (arguments_.postgres) HideInProcessList(*arguments_.postgres, {argv, argv + argc});
  absl::Status status = chosen_(arguments_);
  if (!std::cout.flush()) status.Update(absl::DataLossError("cannot write to standard output"));
  // A server that lacks a call gives only the code.
  if (!status.ok()) {
    Note("natgrad: " + (status.message().empty() ? absl::StatusCodeToString(status.code())
                                                 : std::string(status.message())));
  }
  return ExitCodeOf(status);
}

CLI::App& CommandLine::Add(Command command, const std::string& name, const std::string& description,
                           const std::string& examples) {
  CLI::App& app = *app_.add_subcommand(name, description);
  app.footer("Examples:\n  " + examples)->callback([this, command, &app] {
    chosen_ = command;
    arguments_.takes_data = app.get_option_no_throw("--data") != nullptr;
  });
  return app;
}

void CommandLine::AddJob(CLI::App& app) {
  app.add_option("JOB", arguments_.job, "The job file")->required();
}

void CommandLine::AddSession(CLI::App& app) {
  app.add_option("SESSION", arguments_.session, "The session's name")->required();
  AddServerOrData(app);
}

void CommandLine::AddServerOrData(CLI::App& app) {
  AddServer(app)->excludes(AddData(app, "Use the folder of a run or server that has ended"));
}

CLI::Option* CommandLine::AddServer(CLI::App& app) {
  const auto add_tls = [&](const char* flag, std::string& value, const char* type,
                           const char* help) {
    app.add_option(flag, value, help)->type_name(type)->group("TLS");
  };
  client::TlsOptions& tls = arguments_.tls;
  add_tls("--tls-ca", tls.ca, "FILE|system", "Use TLS, and trust this authority [NATGRAD_TLS_CA]");
  add_tls("--tls-cert", tls.cert, "FILE", "This client's certificate [NATGRAD_TLS_CERT]");
  add_tls("--tls-key", tls.key, "FILE", "Its key [NATGRAD_TLS_KEY]");
  add_tls("--tls-server-name", tls.server_name, "NAME",
          "The name in the server's certificate [NATGRAD_TLS_SERVER_NAME, or HOST]");
  return app.add_option("--server", arguments_.server, "[NATGRAD_SERVER, or 127.0.0.1:7070]")
      ->type_name("HOST:PORT");
}

CLI::Option* CommandLine::AddData(CLI::App& app, const std::string& description) {
  return app.add_option("--data", arguments_.data, description)->type_name("DIR");
}

void CommandLine::AddListen(CLI::App& app, const std::string& description) {
  app.add_option("--listen", arguments_.listen, description)->type_name("HOST:PORT");
  server::AccessOptions& access = arguments_.access;
  CLI::Option* tokens =
      app.add_option("--token-file", access.token_file,
                     "Admit only these tokens, one a line: TOKEN [reader|worker|admin [PROJECT]]")
          ->type_name("FILE");
  app.add_flag("--make-token", access.make_token,
               "If that file is missing, write it with a new admin token")
      ->needs(tokens);
  app.add_flag("--allow-anonymous", access.allow_anonymous,
               "Admit other users and machines without tokens: anyone is an admin")
      ->excludes(tokens);
}

void CommandLine::AddWorkers(CLI::App& app) {
  app.add_option("--workers", arguments_.workers,
                 "Simulators at a time [the job's number, or one for each core]")
      ->type_name("N");
}

void CommandLine::AddJson(CLI::App& app) { app.add_flag("--json", arguments_.json, "Print JSON"); }

}  // namespace natgrad::cli
