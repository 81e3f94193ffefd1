// `natgrad cancel` ends the jobs that a job file has handed to a scheduler, and removes their
// folders.
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "cli/command.h"
#include "cli/exit_code.h"
#include "cli/jobs/job_formulas.h"
#include "cli/jobs/jobs.h"
#include "cli/shared_flags.h"
#include "cli/signals.h"
#include "cli/text/terminal.h"
#include "client/cpp/json_writer.h"
#include "client/worker/scheduler/cancellation.h"

namespace natgrad::cli {
namespace {

struct CancelArguments {
  std::string job;
  std::optional<std::string> session;
  bool all = false;
  bool json = false;
};

void PrintCancelReport(const worker::CancelReport& report, bool as_json) {
  if (as_json) {
    client::JsonWriter json;
    json.StartObject().Key("removed").Integer(report.removed);
    return PrintRecord(json.Key("finished").Integer(report.finished).EndObject().Text());
  }
  PrintRecord(absl::StrCat("jobs cancelled and removed: ", report.removed));
  if (report.finished == 0) return;
  PrintRecord(absl::StrCat("jobs that had finished: ", report.finished,
                           "; the next run reports their results, and --all removes them"));
}

absl::Status Cancel(const CancelArguments& arguments) {
  NATGRAD_ASSIGN_OR_RETURN(const worker::Job job,
                           worker::LoadJob(arguments.job, std::nullopt, ExamineFormulas));
  if (!job.simulator || !job.simulator->scheduler) {
    return FieldError(arguments.job, "has no [scheduler], and so no jobs to cancel");
  }
  worker::SchedulerSettings settings = *job.simulator->scheduler;
  settings.session_folder_name = FolderName(arguments.session.value_or(job.session.id()));
  const absl::StatusOr<worker::CancelReport> report =
      worker::CancelAllJobs(settings, /*keeps_finished=*/!arguments.all, Note, CatchStopSignals());
  if (const int signal = CaughtSignal()) {
    return ExitWith(kSignalled + signal, "interrupted; run the same command to go on");
  }
  NATGRAD_RETURN_IF_ERROR(report.status());
  PrintCancelReport(*report, arguments.json);
  return absl::OkStatus();
}

}  // namespace

Command CancelCommand() {
  const auto arguments = std::make_shared<CancelArguments>();
  Command command{.name = "cancel",
                  .summary = "Cancel the jobs that a job file has left with a scheduler",
                  .examples = {"natgrad cancel job.toml"},
                  .run = [arguments] { return Cancel(*arguments); }};
  AddJobArgument(command, arguments->job);
  command.Add("--session", &arguments->session, "The session, if it is not the job's own",
              {.value_name = "NAME", .refuses_empty = true});
  command.Add("--all", &arguments->all, "Also remove finished jobs, and so lose their results");
  AddJsonFlag(command, arguments->json);
  return command;
}

}  // namespace natgrad::cli
