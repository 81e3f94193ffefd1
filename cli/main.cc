#include <CLI/CLI.hpp>
#include <cstdlib>
#include <iostream>
#include <string>

#include "cli/commands.h"
#include "cli/exit_code.h"
#include "cli/terminal.h"

namespace natgrad::cli {
namespace {

constexpr char kFooter[] = R"(Examples:
  natgrad run examples/filter/job.toml          everything on this machine
  natgrad serve --listen 0.0.0.0:7070           a server, and then on each machine:
  natgrad worker job.toml --server HOST:7070

Exit codes:
  0 success          2 bad arguments or job file   4 no such session
  1 another error    3 no server answers           5 a run found no feasible trial
  130, 143 interrupted by SIGINT, SIGTERM

NATGRAD_SERVER stands in for --server. NATGRAD_TOKEN is sent as a bearer token.
`natgrad COMMAND --help` describes a command.)";

class CommandLine {
 public:
  CommandLine() {
    const char* server = std::getenv("NATGRAD_SERVER");
    arguments_.server = server != nullptr && *server != '\0' ? server : kDefaultAddress;
    app_.set_version_flag("--version", "natgrad " NATGRAD_VERSION);
    app_.footer(kFooter);
    app_.require_subcommand(0, 1);
    AddJobCommands();
    AddServerCommands();
    AddReadingCommands();
    AddAnalyze();
    AddChangingCommands();
  }

  int Main(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    } catch (const CLI::ParseError& error) {
      Note(std::string("natgrad: ") + error.what() + "\nRun with --help for more information.");
      return kBadInput;
    }
    if (chosen_ == nullptr) {
      std::cerr << app_.help();
      return kBadInput;
    }
    absl::Status status = chosen_(arguments_);
    if (!std::cout.flush()) status.Update(absl::DataLossError("cannot write to standard output"));
    if (!status.ok()) Note("natgrad: " + std::string(status.message()));
    return ExitCodeOf(status);
  }

 private:
  using Command = absl::Status (*)(const Arguments&);

  CLI::App& Add(Command command, const std::string& name, const std::string& description,
                const std::string& examples) {
    CLI::App& app = *app_.add_subcommand(name, description);
    app.footer("Examples:\n  " + examples)->callback([this, command] { chosen_ = command; });
    return app;
  }

  void AddJobCommands() {
    CLI::App& run = Add(Run, "run", "Run a job on this machine; run it again to resume",
                        "natgrad run job.toml\n  natgrad run job.toml --workers 8 --data results");
    AddJob(run);
    AddWorkers(run);
    AddData(run, "Where the trials are stored [./natgrad-data]");
    AddListen(run, "Where other commands and workers can reach the run [a free loopback port]");
    AddJson(run);

    CLI::App& create = Add(Create, "create", "Create a job's session, or apply its budget",
                           "natgrad create job.toml --server HOST:7070");
    AddJob(create);
    AddServer(create);
    AddJson(create);

    CLI::App& worker = Add(Worker, "worker", "Evaluate a job's trials for a server",
                           "natgrad worker job.toml --server HOST:7070 --workers 16");
    AddJob(worker);
    AddServer(worker);
    AddWorkers(worker);
    worker
        .add_option("--name", arguments_.name,
                    "A name that no other worker has. Restarted under it, the worker takes its "
                    "trials back at once [HOST-PID]")
        ->type_name("NAME");
    AddJson(worker);
  }

  void AddServerCommands() {
    CLI::App& serve = Add(Serve, "serve", "Serve sessions until SIGINT or SIGTERM",
                          "natgrad serve\n  natgrad serve --listen 0.0.0.0:7070 --data results");
    AddListen(serve, "The gRPC address; port 0 takes a free one [127.0.0.1:7070]");
    serve.add_option("--http", arguments_.http, "The HTTP address [127.0.0.1:7071]")
        ->type_name("HOST:PORT|off");
    serve.add_flag("--in-memory", arguments_.in_memory, "Store nothing: all is lost at exit")
        ->excludes(AddData(serve, "Where the sessions are stored [./natgrad-data]"));

    CLI::App& health = Add(Health, "health", "Exit with 0 if a server is serving",
                           "natgrad health --server 127.0.0.1:7070");
    AddServer(health);
    AddJson(health);
  }

  void AddReadingCommands() {
    CLI::App& list = Add(List, "list", "List the sessions",
                         "natgrad list --filter 'state != stopped'\n"
                         "  natgrad list --data natgrad-data");
    AddServerOrData(list);
    list.add_option("--filter", arguments_.filter, "A comparison of state");
    AddJson(list);

    CLI::App& show =
        Add(Show, "show", "Show a session's progress, best trial, distribution and model",
            "natgrad show filter\n  natgrad show filter --data natgrad-data --json");
    AddSession(show);
    AddJson(show);

    CLI::App& write = Add(Export, "export", "Print a session's trials as CSV or JSON Lines",
                          "natgrad export filter > trials.csv\n"
                          "  natgrad export filter --json --filter 'value < 0.5'");
    AddSession(write);
    write.add_option("--filter", arguments_.filter,
                     "Comparisons of state, id or value, joined by AND");
    write.add_flag("--json", arguments_.json, "The same as --format jsonl")
        ->excludes(write.add_option("--format", arguments_.format, "[csv]")
                       ->transform(CLI::IsMember({"csv", "jsonl"}, CLI::ignore_case)));
  }

  void AddAnalyze() {
    CLI::App& app =
        Add(Analyze, "analyze", "Bound the optimum of a learned or typed polynomial",
            "natgrad analyze glass --data natgrad-data\n"
            "  natgrad analyze --file couplings.txt\n"
            "  natgrad analyze --polynomial 'x1 + 2 x2 + 3 x1 x2' --all --eta -0.8,0.5");
    AnalysisArguments& given = arguments_.analysis;
    CLI::Option* session =
        app.add_option("SESSION", arguments_.session, "The session whose model to analyze");
    AddServerOrData(app);
    CLI::Option* text = app.add_option("--polynomial", given.polynomial,
                                       "In spins, or in bits as in 'bits: a, b; a - 2 a b'");
    app.add_option("--file", given.file, "The same from a file, whose lines are summed")
        ->type_name("FILE")
        ->excludes(session, text->excludes(session));
    app.add_flag("--maximize", given.maximize, "A session has its own direction")
        ->excludes(session);
    AddJson(app);
    AddFamilyParts(app, given);
  }

  static void AddFamilyParts(CLI::App& app, AnalysisArguments& given) {
    app.option_defaults()->group("For a few variables");
    app.add_flag("--geometry", given.geometry, "Parameters, entropy and gradients at the start");
    app.add_flag("--flows", given.flows, "Vanilla and natural gradient flows from the start");
    app.add_flag("--critical-points", given.critical_points, "Of the natural flow, with types");
    app.add_flag("--facets", given.facets, "Of the marginal polytope");
    app.add_flag("--all", given.all, "All four");
    app.add_option("--family", given.family, "The exponential family [independence]")
        ->transform(
            CLI::IsMember({"independence", "pairwise", "saturated", "terms"}, CLI::ignore_case))
        ->excludes(
            app.add_option("--statistics", given.statistics, "Or its own, as in 'x2, x1*x2'"));
    app.add_flag("--hierarchical", given.hierarchical, "Add every factor of a statistic");
    app.add_option("--eta", given.eta, "The start, in expectation parameters [uniform]")
        ->type_name("X,Y,...");
    app.add_option("--theta", given.theta,
                   "In natural parameters, for the statistics after --eta's")
        ->type_name("X,Y,...");
    app.add_option("--parameterization", given.parameterization, "Of the flows [both]")
        ->transform(CLI::IsMember({"natural", "expectation"}, CLI::ignore_case));
    app.add_option("--duration", given.duration, "Cut the flows off at this time [at their end]");
  }

  void AddChangingCommands() {
    CLI::App& pause = Add(Pause, "pause", "Hand out no more trials; results are still accepted",
                          "natgrad pause filter");
    AddSession(pause);
    AddJson(pause);

    CLI::App& resume = Add(Resume, "resume", "Go on after a pause, or with a larger budget",
                           "natgrad resume filter\n  natgrad resume filter --max-evaluations 5000");
    AddSession(resume);
    resume.add_option("--max-evaluations", arguments_.max_evaluations, "The new total");
    resume.add_option("--max-duration", arguments_.max_duration, "The new total, such as 1h30m");
    resume.add_flag("--no-target", arguments_.no_target, "Remove the target")
        ->excludes(resume.add_option("--target", arguments_.target, "The new target value"));
    AddJson(resume);

    AddSession(
        Add(Delete, "delete", "Remove a session and all its trials", "natgrad delete filter"));
  }

  void AddJob(CLI::App& app) { app.add_option("JOB", arguments_.job, "The job file")->required(); }

  void AddSession(CLI::App& app) {
    app.add_option("SESSION", arguments_.session, "The session's name")->required();
    AddServerOrData(app);
  }

  void AddServerOrData(CLI::App& app) {
    AddServer(app)->excludes(AddData(app, "Use the folder of a run or server that has ended"));
  }

  CLI::Option* AddServer(CLI::App& app) {
    return app.add_option("--server", arguments_.server, "[NATGRAD_SERVER, or 127.0.0.1:7070]")
        ->type_name("HOST:PORT");
  }

  CLI::Option* AddData(CLI::App& app, const std::string& description) {
    return app.add_option("--data", arguments_.data, description)->type_name("DIR");
  }

  void AddListen(CLI::App& app, const std::string& description) {
    app.add_option("--listen", arguments_.listen, description)->type_name("HOST:PORT");
  }

  void AddWorkers(CLI::App& app) {
    app.add_option("--workers", arguments_.workers,
                   "Simulators at a time [the job's number, or one for each core]")
        ->type_name("N");
  }

  void AddJson(CLI::App& app) { app.add_flag("--json", arguments_.json, "Print JSON"); }

  CLI::App app_{"natgrad finds the best parameters for a slow simulator.", "natgrad"};
  Arguments arguments_;
  Command chosen_ = nullptr;
};

}  // namespace
}  // namespace natgrad::cli

// NOLINTNEXTLINE(bugprone-exception-escape): CLI11 throws only if the flags above are misdeclared.
int main(int argc, char** argv) { return natgrad::cli::CommandLine().Main(argc, argv); }
