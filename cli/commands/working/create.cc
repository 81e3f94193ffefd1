// `natgrad create` creates a job's session, or applies the job's budget, labels and designs to it.
#include <google/protobuf/util/message_differencer.h>

#include "base/status_macros.h"
#include "cli/command.h"
#include "cli/jobs/job_formulas.h"
#include "cli/jobs/job_steering.h"
#include "cli/jobs/jobs.h"
#include "cli/server_connection.h"
#include "cli/shared_flags.h"
#include "cli/text/session_text.h"

namespace natgrad::cli {
namespace {

struct CreateArguments {
  std::string job;
  ServerArguments server;
  bool json = false;
};

absl::Status Create(const CreateArguments& arguments) {
  NATGRAD_ASSIGN_OR_RETURN(const worker::Job job,
                           worker::LoadJob(arguments.job, std::nullopt, ExamineFormulas));
  NATGRAD_ASSIGN_OR_RETURN(const std::vector<v1::Design> designs, CheckedDesigns(job));
  NATGRAD_ASSIGN_OR_RETURN(const ServerConnection connection,
                           ConnectToServer(arguments.server, {.may_create_store = true}));
  NATGRAD_ASSIGN_OR_RETURN(const client::Session session, OpenJob(connection.client, job));
  absl::StatusOr<v1::Session> state = session.Get();
  const v1::Budget& budget = job.session.budget();
  // Any update needs the admin role, so an unchanged budget is not sent.
  if (state.ok() && !google::protobuf::util::MessageDifferencer::Equals(state->budget(), budget)) {
    state = session.Update({.budget = budget, .declared_budget = budget});
  }
  if (!state.ok()) return worker::Locate(job, state.status());
  NATGRAD_RETURN_IF_ERROR(ApplyLabels(session, job));
  NATGRAD_ASSIGN_OR_RETURN(const auto news, EnqueueMissing(session, job, designs));
  for (const std::string& message : news) Note(message);
  NATGRAD_ASSIGN_OR_RETURN(const v1::Session after, session.Get());
  PrintState(after, arguments.json);
  return absl::OkStatus();
}

}  // namespace

Command CreateCommand() {
  const auto arguments = std::make_shared<CreateArguments>();
  Command command{.name = "create",
                  .summary = "Create a job's session, or apply its budget",
                  .examples = {"natgrad create job.toml --server HOST:7070",
                               "natgrad create job.toml --data natgrad-data"},
                  .run = [arguments] { return Create(*arguments); }};
  AddJobArgument(command, arguments->job);
  AddServerOrDataFlags(command, arguments->server, "Use this folder, for a later run or server");
  AddJsonFlag(command, arguments->json);
  return command;
}

}  // namespace natgrad::cli
