#include "client/worker/scheduler/job_outcome.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "client/worker/process/pipes.h"
#include "client/worker/scheduler/commands/short_command.h"

namespace natgrad::worker {
namespace {

// A job that leaves no trace has most likely lost its node. But a scheduler may also end a job with
// SIGKILL alone, so from this attempt on it counts as a kill, which bounds the cost. Not tuned.
constexpr int kFirstSuspiciousAttempt = 4;

std::string JobText(const Tracker& tracker) {
  return "job " + (tracker.id().empty() ? tracker.job().name() : tracker.id());
}

absl::Status FalseStart(const SchedulerSettings& settings, const Tracker& tracker) {
  if (tracker.signs().end) {
    return absl::FailedPreconditionError(absl::StrCat(
        JobText(tracker), " could not start the simulator (exit code ", tracker.signs().end->code,
        "): ", MessageIn(tracker.job().ReadLog(job_files::kScriptLog))));
  }
  const std::string log = MessageIn(tracker.job().ReadLog(job_files::kSchedulerLog));
  return absl::FailedPreconditionError(
      absl::StrCat(JobText(tracker), " ended without starting", log.empty() ? "" : ": ", log,
                   "\nThe nodes must see ", settings.folder.string(), " under this path",
                   settings.type == SchedulerSettings::Type::kCommands
                       ? ", and `poll` must list each queued job by the id that `submit` printed."
                       : "; `folder` in [scheduler] chooses another."));
}

// Why a job that started, and of which the scheduler tells nothing, has written no end.
CutOff ExplainMissingEnd(const Tracker& tracker, const v1::Trial& trial) {
  if (tracker.signs().signalled || tracker.is_listed()) {
    return {CutOff::Kind::kKill, "killed together with its script"};
  }
  return {
      trial.attempt() < kFirstSuspiciousAttempt ? CutOff::Kind::kInterruption : CutOff::Kind::kKill,
      "lost without a trace, as when a node fails"};
}

// Waits until this machine sees as much of the result's files as the node did. Returns a file for
// which that takes longer than `latency`, or nothing.
absl::StatusOr<std::string> AwaitResultFiles(const SchedulerSettings& settings,
                                             const Tracker& tracker, const Event& abort) {
  const absl::Time deadline = SteadyNow() + settings.latency;
  while (true) {
    std::string file = tracker.job().IncompleteFile(*tracker.signs().end);
    if (file.empty() || SteadyNow() > deadline) return file;
    if (abort.Wait(tracker.pause())) return absl::CancelledError("interrupted");
  }
}

// Sets how the run ended. The order of the cases is that of the table in the manual.
absl::Status DecideEnd(const SchedulerSettings& settings, const Tracker& tracker,
                       const v1::Trial& trial, const Event& abort, Simulation& simulation) {
  using End = ProcessResult::End;
  const JobSigns& signs = tracker.signs();
  const std::optional<ScriptEnd>& end = signs.end;
  const std::optional<CutOff> cut_off = tracker.FindCutOff();
  ProcessResult& run = simulation.process;
  // The controller may have died before it could cancel a job that it meant to stop.
  const bool undisturbed =
      end && end->signal == 0 && !cut_off && !(signs.stopped_early && signs.cancelled);
  if (signs.unwanted || signs.revoked) {
    simulation.cut_off = {CutOff::Kind::kInterruption, "withdrawn from the scheduler"};
  } else if (signs.stopped_early && !undisturbed) {
    run.end = End::kStoppedEarly;
  } else if (end && end->timed_out) {
    run.end = End::kTimedOut;
  } else if (cut_off) {
    simulation.cut_off = cut_off;
  } else if (end ? !end->launched && end->signal == 0 : !signs.start) {
    return FalseStart(settings, tracker);
  } else if (!end) {
    simulation.cut_off = ExplainMissingEnd(tracker, trial);
  } else {
    run.code = end->code;
    run.group_signal = end->signal;
    NATGRAD_ASSIGN_OR_RETURN(const std::string file, AwaitResultFiles(settings, tracker, abort));
    if (file.empty()) return absl::OkStatus();
    simulation.cut_off = {
        CutOff::Kind::kKill,
        absl::StrCat("not read, as ", file, " was still incomplete here after scheduler.latency")};
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ReadJobOutcome(const SchedulerSettings& settings, const Tracker& tracker,
                            const v1::Trial& trial, const Event& abort, Simulation& simulation) {
  NATGRAD_RETURN_IF_ERROR(DecideEnd(settings, tracker, trial, abort, simulation));
  ProcessResult& run = simulation.process;
  const absl::StatusOr<Tail> output =
      ReadTail(tracker.job().file(job_files::kOutput), kMaxOutputBytes);
  run.output = output.value_or(Tail());
  run.errors = ReadTail(tracker.job().file(job_files::kErrors), kMaxOutputBytes).value_or(Tail());
  if (!output.ok() && !simulation.cut_off && run.end == ProcessResult::End::kExited &&
      run.group_signal == 0) {
    simulation.cut_off = {CutOff::Kind::kKill,
                          absl::StrCat("not read: ", output.status().message())};
  }
  if (simulation.cut_off) absl::StrAppend(&simulation.cut_off->reason, " (", JobText(tracker), ")");
  return absl::OkStatus();
}

}  // namespace natgrad::worker
