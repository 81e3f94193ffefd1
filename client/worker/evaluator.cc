#include "client/worker/evaluator.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "client/cpp/trial.h"
#include "client/worker/input/inputs.h"
#include "client/worker/result/verdict.h"

namespace natgrad::worker {
namespace {

constexpr char kStoppedReason[] = "the worker was stopped";
// The longest wait before a retry, as a multiple of the first. Not tuned: with the default delay of
// 5 s, a licence that comes free is noticed within about five minutes.
constexpr int kLongestBackOff = 64;

// Whether the simulation ended because the whole job is being stopped. A scheduler signals a worker
// and its simulators together, in no fixed order. The point is then not to blame for the kill, nor
// for an exit code with which the simulator may have answered the signal.
bool EndedWithTheWorker(const ProcessResult& run, const v1::Result& result, const Stop& stop) {
  if (result.killed()) return stop.drain.Wait(kSignalLag);
  return result.has_failure() && run.end == ProcessResult::End::kExited && run.code != 0 &&
         stop.drain.is_set();
}

// Moves the trial's folder to `wanted`, and saves the simulator's standard streams in it.
absl::StatusOr<std::filesystem::path> KeepFolder(const Simulation& simulation,
                                                 const std::string& wanted) {
  NATGRAD_ASSIGN_OR_RETURN(std::filesystem::path folder, simulation.folder.KeepAs(wanted));
  if (!simulation.request.empty()) {
    NATGRAD_RETURN_IF_ERROR(WritePrivateFile(folder / "natgrad.stdin", simulation.request));
  }
  NATGRAD_RETURN_IF_ERROR(
      WritePrivateFile(folder / "natgrad.stdout", simulation.process.output.text));
  NATGRAD_RETURN_IF_ERROR(
      WritePrivateFile(folder / "natgrad.stderr", simulation.process.errors.text));
  return folder;
}

std::unique_ptr<Runner> MakeRunner(const Simulator& simulator, const EvaluatorOptions& options) {
  if (simulator.scheduler) {
    return MakeScheduledRunner(simulator, options.placement, options.on_trouble);
  }
  return simulator.persistent ? MakePersistentRunner(simulator) : MakeSingleRunner(simulator);
}

}  // namespace

Evaluator::Evaluator(const Simulator& simulator, EvaluatorOptions options)
    : simulator_(simulator),
      options_(std::move(options)),
      runner_(MakeRunner(simulator, options_)) {}

absl::StatusOr<Evaluation> Evaluator::Evaluate(const v1::Trial& trial, const Stop& stop,
                                               const Audience& audience) {
  if (const absl::Status fits = CheckFormats(simulator_, trial); !fits.ok()) {
    return Evaluation{.result = client::Failure(trial, std::string(fits.message()))};
  }
  const Retry& retry = simulator_.retry;
  absl::Duration delay = retry.delay;
  for (int attempt = 1; !stop.drain.is_set(); ++attempt) {
    absl::StatusOr<Evaluation> evaluation = Attempt(trial, stop, audience);
    if (absl::IsResourceExhausted(evaluation.status())) {
      evaluation =
          Evaluation{client::Interruption(trial, std::string(evaluation.status().message()))};
    }
    if (!evaluation.ok() || !evaluation->result.has_interruption() || evaluation->result.killed() ||
        stop.drain.is_set()) {
      return evaluation;
    }
    // A session's trial goes back to the server, so that its next job starts a new curve.
    if (evaluation->cut_off && options_.placement.work_folder != nullptr) return evaluation;
    runner_->NoteRetry();
    const std::string& reason = evaluation->result.interruption();
    if (attempt >= retry.max_attempts) {
      return absl::FailedPreconditionError(absl::StrCat("trial ", trial.id(),
                                                        " needs another try after attempt ",
                                                        attempt, ", the last: ", reason));
    }
    options_.on_trouble(absl::StrCat("trial ", trial.id(), " is tried again in ",
                                     absl::FormatDuration(delay), ": ", reason));
    stop.drain.Wait(delay);
    delay = std::min(2 * delay, kLongestBackOff * retry.delay);
  }
  return Evaluation{.result = client::Interruption(trial, kStoppedReason)};
}

absl::StatusOr<Evaluation> Evaluator::Attempt(const v1::Trial& trial, const Stop& stop,
                                              const Audience& audience) {
  Watch watch(simulator_, trial, audience);
  NATGRAD_ASSIGN_OR_RETURN(const Simulation simulation, runner_->Run(trial, stop.abort, watch));
  Evaluation stopped{.result = client::Interruption(trial, kStoppedReason)};
  if (simulation.process.end == ProcessResult::End::kStopped) return stopped;
  std::optional<CurveReading> curve = watch.Finish(simulation.process.end, stop.abort);
  Verdict verdict = Judge(simulator_, trial, simulation);
  if (EndedWithTheWorker(simulation.process, verdict.result, stop)) return stopped;
  watch.Complete(verdict.result);
  const bool incomplete = !verdict.missing_metrics.empty();
  if (incomplete && verdict.result.has_failure()) {
    runner_->NoteIncompleteAnswer();
  } else if (incomplete) {
    options_.on_trouble(
        absl::StrCat("trial ", trial.id(), " counts, but has ", verdict.missing_metrics));
  }
  Evaluation evaluation{.result = std::move(verdict.result),
                        .invocation = simulation.invocation,
                        .request = simulation.request,
                        .curve = std::move(curve),
                        .cut_off = simulation.cut_off.has_value()};
  const v1::Result& result = evaluation.result;
  const bool went_wrong = result.has_failure() || result.killed();
  if (result.has_interruption() && !went_wrong) return evaluation;
  if (options_.placement.work_folder != nullptr) return evaluation;
  if (simulator_.keep < (went_wrong ? Keep::kFailed : Keep::kAll)) return evaluation;
  const auto folder = KeepFolder(simulation, absl::StrCat(options_.kept_prefix, trial.id()));
  if (!folder.ok()) options_.on_trouble(std::string(folder.status().message()));
  evaluation.folder = folder.value_or("");
  return evaluation;
}

}  // namespace natgrad::worker
