// `natgrad worker` evaluates a job's trials for a server that runs elsewhere.
#include <sys/utsname.h>
#include <unistd.h>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "cli/command.h"
#include "cli/flag_values.h"
#include "cli/jobs/jobs.h"
#include "cli/server_connection.h"
#include "cli/shared_flags.h"
#include "cli/text/session_text.h"

namespace natgrad::cli {
namespace {

struct WorkerArguments {
  std::string job;
  std::optional<std::string> session;
  ServerArguments server;
  std::optional<int> workers;
  std::optional<std::string> worker_name;
  bool json = false;
};

absl::Status Worker(const WorkerArguments& arguments) {
  NATGRAD_ASSIGN_OR_RETURN(const auto stored,
                           ReadStoredSession(arguments.session, arguments.server));
  NATGRAD_ASSIGN_OR_RETURN(const worker::Job job,
                           LoadRunnableJob(arguments.job, arguments.workers, stored));
  utsname machine = {};
  uname(&machine);
  const WorkerRole role{
      .server = RemoteEndpoint(arguments.server),
      .worker = arguments.worker_name.value_or(absl::StrCat(machine.nodename, "-", getpid())),
      .stable_name = arguments.worker_name.has_value()};
  NATGRAD_RETURN_IF_ERROR(RequireUtf8("--worker-name", role.worker));
  NATGRAD_ASSIGN_OR_RETURN(const v1::Session session, WorkOnJob(job, role));
  PrintState(session, arguments.json);
  NoteHowToPassStall(session);
  return absl::OkStatus();
}

}  // namespace

Command WorkerCommand() {
  const auto arguments = std::make_shared<WorkerArguments>();
  Command command{.name = "worker",
                  .summary = "Evaluate a job's trials for a server",
                  .examples = {"natgrad worker job.toml --server HOST:7070 --workers 16"},
                  .run = [arguments] { return Worker(*arguments); }};
  AddJobArgument(command, arguments->job);
  AddStoredSessionFlag(command, arguments->session);
  AddServerFlags(command, arguments->server);
  AddWorkersFlag(command, arguments->workers);
  command.Add("--worker-name", &arguments->worker_name,
              "A name that no other worker has. Restarted under it, the worker takes its "
              "trials back at once [HOST-PID]",
              {.value_name = "NAME"});
  AddJsonFlag(command, arguments->json);
  return command;
}

}  // namespace natgrad::cli
