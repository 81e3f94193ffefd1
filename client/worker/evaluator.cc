#include "client/worker/evaluator.h"

#include <algorithm>
#include <csignal>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "client/cpp/trial.h"
#include "client/worker/verdict.h"

namespace natgrad::worker {
namespace {

constexpr absl::Duration kSignalLag = absl::Milliseconds(500);
constexpr char kStoppedReason[] = "the worker was stopped";
// The longest wait before a retry, as a multiple of the first.
constexpr int kLongestBackOff = 64;

// A service manager signals a worker and its simulators together, in no fixed order.
bool WasInterrupted(const ProcessResult& run, const Stop& stop) {
  using End = ProcessResult::End;
  if (run.end == End::kStopped) return true;
  const int signal = run.end == End::kSignalled ? run.code : run.code - 128;
  return run.end != End::kTimedOut && (signal == SIGINT || signal == SIGTERM) &&
         stop.drain.Wait(kSignalLag);
}

absl::StatusOr<std::filesystem::path> KeepFolder(const Simulation& simulation,
                                                 const std::string& wanted) {
  NATGRAD_ASSIGN_OR_RETURN(std::filesystem::path folder, simulation.folder.KeepAs(wanted));
  if (!simulation.request.empty()) {
    NATGRAD_RETURN_IF_ERROR(WriteFile(folder / "natgrad.stdin", simulation.request));
  }
  NATGRAD_RETURN_IF_ERROR(WriteFile(folder / "natgrad.stdout", simulation.process.output.text));
  NATGRAD_RETURN_IF_ERROR(WriteFile(folder / "natgrad.stderr", simulation.process.errors.text));
  return folder;
}

}  // namespace

Evaluator::Evaluator(const Simulator& simulator, EvaluatorOptions options)
    : simulator_(simulator),
      options_(std::move(options)),
      runner_(simulator.persistent ? MakePersistentRunner(simulator)
                                   : MakeSingleRunner(simulator)) {}

absl::StatusOr<Evaluation> Evaluator::Evaluate(const v1::Trial& trial, const Stop& stop) {
  const Retry& retry = simulator_.retry;
  absl::Duration delay = retry.delay;
  for (int attempt = 1; !stop.drain.is_set(); ++attempt) {
    NATGRAD_ASSIGN_OR_RETURN(Evaluation evaluation, Attempt(trial, stop));
    if (!evaluation.result.has_interruption() || stop.drain.is_set()) return evaluation;
    const std::string& reason = evaluation.result.interruption();
    if (attempt >= retry.max_attempts) {
      return absl::FailedPreconditionError(absl::StrCat("trial ", trial.id(),
                                                        " met the retry rule at attempt ", attempt,
                                                        ", the last: ", reason));
    }
    options_.on_trouble(absl::StrCat("trial ", trial.id(), " is tried again in ",
                                     absl::FormatDuration(delay), ": ", reason));
    stop.drain.Wait(delay);
    delay = std::min(2 * delay, kLongestBackOff * retry.delay);
  }
  return Evaluation{.result = client::Interruption(trial, kStoppedReason)};
}

absl::StatusOr<Evaluation> Evaluator::Attempt(const v1::Trial& trial, const Stop& stop) {
  NATGRAD_ASSIGN_OR_RETURN(const Simulation simulation, runner_->Run(trial, stop.abort));
  Evaluation evaluation{.result = WasInterrupted(simulation.process, stop)
                                      ? client::Interruption(trial, kStoppedReason)
                                      : Judge(simulator_, trial, simulation),
                        .invocation = simulation.invocation,
                        .request = simulation.request};
  const Keep needed = evaluation.result.has_failure() ? Keep::kFailed : Keep::kAll;
  if (evaluation.result.has_interruption() || simulator_.keep < needed) return evaluation;
  const auto folder = KeepFolder(simulation, absl::StrCat(options_.kept_prefix, trial.id()));
  if (!folder.ok()) options_.on_trouble(std::string(folder.status().message()));
  evaluation.folder = folder.value_or("");
  return evaluation;
}

}  // namespace natgrad::worker
