#include "cli/flags/command_line.h"

namespace natgrad::cli {

void AddJobCommands(CommandLine& line) {
  Arguments& arguments = line.arguments();
  CLI::App& run =
      line.Add(Run, "run", "Run a job on this machine; run it again to resume",
               "natgrad run job.toml\n  natgrad run job.toml --workers 8 --http 127.0.0.1:7071");
  line.AddJob(run);
  line.AddWorkers(run);
  line.AddData(run, "Where the trials are stored [./natgrad-data]");
  line.AddListen(run, "Where other commands and workers can reach the run [a free loopback port]");
  run.add_option("--http", arguments.http, "Serve the dashboard here while the run lasts [off]")
      ->type_name("HOST:PORT|off");
  run.add_flag("--dry-run", arguments.dry_run, "Check the job with one evaluation; store nothing");
  line.AddJson(run);

  CLI::App& create = line.Add(Create, "create", "Create a job's session, or apply its budget",
                              "natgrad create job.toml --server HOST:7070");
  line.AddJob(create);
  line.AddServer(create);
  line.AddJson(create);

  CLI::App& worker = line.Add(Worker, "worker", "Evaluate a job's trials for a server",
                              "natgrad worker job.toml --server HOST:7070 --workers 16");
  line.AddJob(worker);
  line.AddServer(worker);
  line.AddWorkers(worker);
  worker
      .add_option("--worker-name", arguments.worker_name,
                  "A name that no other worker has. Restarted under it, the worker takes its "
                  "trials back at once [HOST-PID]")
      ->type_name("NAME");
  line.AddJson(worker);

  CLI::App& rerun = line.Add(Rerun, "rerun", "Repeat one trial and keep its folder; store nothing",
                             "natgrad rerun job.toml 17 --data natgrad-data\n"
                             "  natgrad rerun job.toml best --server HOST:7070");
  line.AddJob(rerun);
  rerun.add_option("TRIAL", arguments.rerun_trial, "The trial's number, or best")->required();
  line.AddServerOrData(rerun);
  line.AddJson(rerun);
}

}  // namespace natgrad::cli
