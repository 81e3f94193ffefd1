#include "cli/jobs/jobs.h"

#include <google/protobuf/util/message_differencer.h>
#include <sched.h>

#include <filesystem>
#include <functional>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "cli/exit_code.h"
#include "cli/jobs/job_formulas.h"
#include "cli/jobs/job_steering.h"
#include "cli/server_connection.h"
#include "cli/signals.h"
#include "cli/text/progress_view.h"
#include "cli/text/shell_word.h"
#include "cli/text/terminal.h"
#include "client/worker/worker.h"

namespace natgrad::cli {
namespace {

constexpr char kKeptFolder[] = "natgrad-trials";
constexpr char kUnsentFolder[] = "natgrad-unsent";
// The default of scheduler.max_jobs. Not tuned: more jobs at a time teach the search less each.
constexpr int kDefaultMaxJobs = 8;

// Counts the cores that this process may use. A batch scheduler may allow fewer than there are.
int UsableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

// Options under which calls wait out an outage of any length, and report it in `view`.
client::ClientOptions OptionsThatOutlastOutages(const std::string& worker, ProgressView& view) {
  return {.worker = worker,
          .retry_timeout = absl::InfiniteDuration(),
          .on_outage = [&view](const absl::Status& status) {
            view.PrintMessage(status.ok()
                                  ? "the server is back"
                                  : absl::StrCat(status.message(), "; results are kept for it"));
          }};
}

std::string UnfinishedForkText(const v1::Session& session) {
  return absl::StrCat(
      "the fork of \"", session.unfinished_fork_of(), "\" into \"", session.id(),
      "\" is not finished. If it was interrupted, repeat it, or use `natgrad resume`"
      " to go on without the remaining results");
}

// Takes back the worker's earlier trials and applies the job's budget, as far as `role` says so,
// and announces the start.
absl::Status BeginWork(const client::Session& session, const worker::Job& job,
                       const WorkerRole& role, ProgressView& view) {
  // The trials of a scheduler's jobs have outlived the earlier worker.
  const bool scheduled = job.simulator->scheduler.has_value();
  if (role.stable_name && !scheduled) NATGRAD_RETURN_IF_ERROR(session.ReleaseLeases());
  absl::StatusOr<v1::Session> state = session.Get();
  if (state.ok() && !state->unfinished_fork_of().empty()) {
    const std::string unfinished = UnfinishedForkText(*state);
    // A run would end the pause, and search on a part of the results.
    if (role.owns_session) return absl::FailedPreconditionError(unfinished);
    view.PrintMessage("waiting, as " + unfinished);
  }
  const bool declares_budget = role.owns_session && job.declares_session;
  if (state.ok() && role.owns_session) {
    client::SessionUpdate update{.paused = false};
    if (declares_budget) update.declared_budget = job.session.budget();
    state = session.Update(update);
  }
  if (!state.ok()) return worker::Locate(job, state.status());
  const int64_t earlier = state->progress().evaluations();
  view.SetSession(*state);
  if (scheduled) view.Update(state->progress());
  view.PrintMessage(
      absl::StrCat(earlier > 0 ? "resuming \"" : "starting \"", session.id(), "\"",
                   earlier > 0 ? absl::StrCat(" after ", earlier, " evaluations") : "", " with ",
                   scheduled ? "up to " : "", *job.workers, scheduled ? " job" : " worker",
                   *job.workers == 1 ? "" : "s"));
  if (declares_budget &&
      !google::protobuf::util::MessageDifferencer::Equals(state->budget(), job.session.budget())) {
    view.PrintMessage(
        "the budget was changed by hand, and that stands until the job's own is edited");
  }
  return absl::OkStatus();
}

// Takes other users' access away from the job's existing folders and from the entries in them.
void MakeJobFoldersPrivate(const std::string& session) {
  namespace fs = std::filesystem;
  for (const fs::path root : {kKeptFolder, kUnsentFolder}) {
    const fs::path folder = root / FolderName(session);
    worker::MakePrivate(root);
    worker::MakePrivate(folder);
    std::error_code ignored;
    for (const fs::path& path :
         std::vector<fs::path>(fs::directory_iterator(folder, ignored), {})) {
      worker::MakePrivate(path);
    }
  }
}

std::string CancelCommandFor(const worker::Job& job) {
  return absl::StrCat("natgrad cancel ", ShellWord(job.path),
                      job.declares_session ? "" : " --session " + ShellWord(job.session.id()));
}

}  // namespace

// The result is cut well below the 255 bytes that file systems allow.
std::string FolderName(const std::string& session) {
  constexpr size_t kMaxBytes = 200;
  std::string name = absl::StrReplaceAll(session, {{"%", "%25"}, {"/", "%2F"}});
  if (name.starts_with('.')) name.replace(0, 1, "%2E");
  return name.substr(0, kMaxBytes);
}

absl::StatusOr<std::optional<v1::Session>> ReadStoredSession(const std::optional<std::string>& name,
                                                             const ServerArguments& server) {
  if (!name) return std::nullopt;
  NATGRAD_ASSIGN_OR_RETURN(const SessionConnection connection, ConnectToSession({*name, server}));
  NATGRAD_ASSIGN_OR_RETURN(v1::Session session, connection.session.Get());
  return session;
}

absl::StatusOr<worker::Job> LoadRunnableJob(const std::string& path, std::optional<int> workers,
                                            const std::optional<v1::Session>& stored) {
  NATGRAD_ASSIGN_OR_RETURN(worker::Job job, worker::LoadJob(path, stored, ExamineFormulas));
  if (!job.simulator) return FieldError(path, "has no [simulator] to run");
  std::optional<worker::SchedulerSettings>& scheduler = job.simulator->scheduler;
  if (scheduler) scheduler->session_folder_name = FolderName(job.session.id());
  job.workers = workers.value_or(job.workers.value_or(scheduler ? kDefaultMaxJobs : UsableCores()));
  if (*job.workers < 1 || *job.workers > worker::kMaxSlots) {
    return FieldError("--workers", absl::StrCat("must be from 1 to ", worker::kMaxSlots));
  }
  if (!job.unused_formulas.empty()) Note(job.unused_formulas);
  MakeJobFoldersPrivate(job.session.id());
  return job;
}

absl::StatusOr<client::Session> OpenJob(const client::Client& client, const worker::Job& job) {
  auto session = client.CreateSession(
      job.session.id(), job.session.spec(), job.session.budget(),
      client::Labels(job.session.labels().begin(), job.session.labels().end()));
  if (session.ok()) return session;
  absl::Status status = worker::Locate(job, session.status());
  if (!absl::IsAlreadyExists(status)) return status;
  return absl::AlreadyExistsError(absl::StrCat(
      status.message(),
      "\nA session's space, goal and search cannot change. Undo the change, or give",
      " the job a new name;\n`natgrad fork` then brings the old results along. `natgrad delete`",
      " frees the old name."));
}

std::string KeptPrefix(const worker::Job& job) {
  return absl::StrCat(kKeptFolder, "/", FolderName(job.session.id()), "/trial-");
}

absl::StatusOr<v1::Session> WorkOnJob(const worker::Job& job, const WorkerRole& role) {
  NATGRAD_ASSIGN_OR_RETURN(const std::vector<v1::Design> designs, CheckedDesigns(job));
  ProgressView view;
  NATGRAD_ASSIGN_OR_RETURN(const client::Client client,
                           Connect(role.server, OptionsThatOutlastOutages(role.worker, view)));
  NATGRAD_ASSIGN_OR_RETURN(const client::Session session, OpenJob(client, job));
  NATGRAD_RETURN_IF_ERROR(BeginWork(session, job, role, view));
  NATGRAD_RETURN_IF_ERROR(ApplyLabels(session, job));
  NATGRAD_ASSIGN_OR_RETURN(const auto news, EnqueueMissing(session, job, designs));
  for (const std::string& message : news) view.PrintMessage(message);

  const worker::WorkerOptions options{
      .slots = *job.workers,
      .name = role.worker,
      .cancel_command = CancelCommandFor(job),
      .unsent_folder = std::filesystem::path(kUnsentFolder) / FolderName(session.id()),
      .outlasts_pause = !role.owns_session,
      .evaluator = {.kept_prefix = KeptPrefix(job),
                    .on_trouble = std::bind_front(&ProgressView::PrintTrouble, &view)},
      .on_progress = std::bind_front(&ProgressView::Update, &view),
      .on_queue = std::bind_front(&ProgressView::SetWaiting, &view),
      .on_news = std::bind_front(&ProgressView::PrintMessage, &view)};
  const worker::Stop stop = CatchWorkerSignals();
  if (job.simulator->scheduler) CatchLogout();
  NATGRAD_RETURN_IF_ERROR(worker::RunWorker(client, session, *job.simulator, options, stop));
  if (const int signal = CaughtSignal()) {
    return ExitWith(kSignalled + signal, "interrupted; run the same command to go on");
  }
  ReleaseStopSignals();
  return session.Get();
}

}  // namespace natgrad::cli
