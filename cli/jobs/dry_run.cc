#include "cli/jobs/dry_run.h"

#include <filesystem>

#include "base/status_macros.h"
#include "cli/embedded.h"
#include "cli/jobs/curve_reading.h"
#include "cli/jobs/job_steering.h"
#include "cli/jobs/jobs.h"
#include "cli/jobs/single_trial.h"
#include "cli/server_connection.h"
#include "cli/text/limit_text.h"
#include "cli/text/session_text.h"
#include "cli/text/terminal.h"

namespace natgrad::cli {

absl::Status DryRun(const worker::Job& job, bool json) {
  NATGRAD_ASSIGN_OR_RETURN(const std::vector<v1::Design> designs, CheckedDesigns(job));
  NATGRAD_ASSIGN_OR_RETURN(const auto server, StartServer({}, Logging::kWarnings));
  NATGRAD_ASSIGN_OR_RETURN(const client::Client client, Connect({server->address()}, {}));
  NATGRAD_ASSIGN_OR_RETURN(const client::Session session, OpenJob(client, job));
  NATGRAD_RETURN_IF_ERROR(EnqueueMissing(session, job, designs).status());
  NATGRAD_ASSIGN_OR_RETURN(const v1::AskResponse answer, session.Ask());
  if (answer.trials().empty()) {
    return absl::FailedPreconditionError("there is no trial: " + answer.progress().stop_message());
  }
  const v1::Trial& trial = answer.trials(0);
  std::error_code ignored;
  NATGRAD_ASSIGN_OR_RETURN(
      const worker::Evaluation evaluation,
      EvaluateAlone(job, trial,
                    std::filesystem::temp_directory_path(ignored) / "natgrad-dry-run-"));
  PrintEvaluation(*job.simulator, trial, evaluation, json);
  NATGRAD_RETURN_IF_ERROR(RequireSuccess(evaluation));
  // The result is told because the server checks more, such as the names of its metrics.
  NATGRAD_RETURN_IF_ERROR(session.Tell({evaluation.result}).status());
  NATGRAD_ASSIGN_OR_RETURN(const v1::Session judged, session.Get());
  for (const worker::Metric& metric : job.simulator->metrics) {
    if (!metric.assumed) continue;
    Note((SeeksFront(judged) ? '"' + metric.name + '"' : "the goal") +
         " is the last number on standard output; a [metrics] table can choose another");
  }
  if (evaluation.curve) {
    // Only the server knows an objective that is derived, or a sum of squares.
    NATGRAD_ASSIGN_OR_RETURN(const v1::Trial stored, session.GetTrial(trial.id()));
    if (stored.has_value()) NoteCurveTrouble(*evaluation.curve, stored.value());
  }
  Note(judged.has_nearest_trial()
           ? "the job works; this point breaks a constraint: " + NearestText(judged.progress())
           : "the job works");
  return absl::OkStatus();
}

}  // namespace natgrad::cli
