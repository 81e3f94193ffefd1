#include "client/worker/worker.h"

#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "client/cpp/trial.h"
#include "client/worker/failure_streak.h"
#include "client/worker/function/guard.h"
#include "client/worker/outbox.h"
#include "client/worker/progress/long_runs.h"
#include "client/worker/scheduler/controller.h"

namespace natgrad::worker {
namespace {

// How often the outbox is checked. A result is written to disk after it has waited for one to two
// ticks, so that a server which answers promptly costs no disk writes.
constexpr absl::Duration kTick = absl::Milliseconds(250);
// How long a stopping worker waits for the server after its last simulation.
constexpr absl::Duration kShutdownTimeout = absl::Seconds(5);

// Raises the limit on open files, whose usual value would allow only about 110 slots. Simulators
// inherit the limit, so it is raised no further than needed.
void AllowDescriptors(int slots) {
  constexpr rlim_t kForEachSlot = 15;
  constexpr rlim_t kForTheRest = 256;
  rlimit limit = {};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = std::clamp(kForEachSlot * slots + kForTheRest, limit.rlim_cur, limit.rlim_max);
  setrlimit(RLIMIT_NOFILE, &limit);
}

// How many trials have run to their end and succeeded.
int64_t FullResults(const v1::Progress& progress) {
  return progress.completed() - progress.curves().stopped_early();
}

// Runs one thread for each slot, and one more that saves unsent results, notices long runs and
// watches for a stop.
class Worker {
 public:
  // `controller` is null unless the simulator has a scheduler.
  Worker(const client::Session& session, const Simulator& simulator, const WorkerOptions& options,
         const Stop& stop, Controller* controller)
      : session_(session),
        simulator_(simulator),
        options_(options),
        stop_(stop),
        controller_(controller),
        outbox_(session, options.unsent_folder, options.on_news),
        guard_(session, simulator, options.evaluator, options.on_news, stop.drain),
        streak_(simulator.pause_after, options.on_news),
        long_runs_(simulator.timeout),
        audience_{.session = &session,
                  .long_runs = &long_runs_,
                  .on_refusal = [this](const std::string& why) {
                    if (!told_of_refusal_.exchange(true)) options_.on_news(why);
                  }} {}

  absl::Status Run(const client::Client& client) {
    const Event ended;
    std::jthread watcher([&] { WatchOutboxAndStop(client, ended); });
    Close(Prepare(), /*only_on_error=*/true);
    RunSlots();
    if (controller_ != nullptr && guard_.HasRefusedEdit()) {
      const absl::Status discarded = controller_->DiscardTainted(guard_, stop_.drain);
      if (!discarded.ok()) options_.on_news(std::string(discarded.message()));
    }
    ended.Set();
    watcher.join();
    outbox_.Close();
    if (controller_ != nullptr) controller_->TellOfJobsLeft();
    if (!absl::IsNotFound(status_)) return status_;
    return absl::NotFoundError(absl::StrCat(
        status_.message(), "\nThis worker stops, since the session that it worked for is gone."));
  }

 private:
  // The result that a slot has yet to report, if any. It is a list because the API takes one.
  using Unreported = std::vector<v1::Result>;

  // A slot's evaluator, with the simulator's digests at its creation. After an edit the evaluator
  // is replaced, so that a persistent process is started again.
  struct SlotEvaluator {
    std::optional<Evaluator> evaluator;
    Digests digests;
    // Whether an earlier worker started the simulation.
    bool adopted = false;
  };

  // Checks the simulator against the session, and delivers the results that earlier workers left.
  absl::Status Prepare() {
    // Unsent results from before an edit are among those that the edited simulator must match.
    NATGRAD_RETURN_IF_ERROR(outbox_.Deliver().status());
    std::vector<Digests> pending;
    if (controller_ != nullptr) {
      NATGRAD_RETURN_IF_ERROR(controller_->Adopt(stop_.drain));
      pending = controller_->AdoptedDigests();
    }
    NATGRAD_RETURN_IF_ERROR(guard_.Start(options_.slots, pending));
    if (controller_ != nullptr) {
      NATGRAD_RETURN_IF_ERROR(controller_->DiscardUnchecked(guard_, stop_.drain));
    }
    NATGRAD_ASSIGN_OR_RETURN(const std::vector<std::string> left, outbox_.Deliver());
    for (const std::string& why : left) options_.on_news(why);
    NATGRAD_ASSIGN_OR_RETURN(const auto stored, NewestTrials(session_, /*filter=*/""));
    long_runs_.NoteStored(stored);
    return absl::OkStatus();
  }

  // A trial that was taken over gets a slot at once, even beyond the number of slots. When one slot
  // ends, the others ask for no more trials.
  void RunSlots() {
    std::vector<v1::Trial> adopted;
    if (controller_ != nullptr && !closing_) adopted = controller_->AdoptedTrials();
    AllowDescriptors(static_cast<int>(adopted.size()));
    std::atomic<int64_t> surplus = std::ssize(adopted) - options_.slots;
    std::vector<std::jthread> slots;
    slots.reserve(adopted.size() + options_.slots);
    for (const v1::Trial& trial : adopted) {
      slots.emplace_back([&] {
        Close(FinishAdopted(trial), /*only_on_error=*/true);
        if (surplus-- <= 0) Close(RunSlot());
      });
    }
    while (std::ssize(slots) < options_.slots) slots.emplace_back([this] { Close(RunSlot()); });
  }

  void Tick() {
    outbox_.SaveWaiting();
    if (controller_ != nullptr) controller_->TellOfQueue();
    for (const std::string& notice : long_runs_.TakeNotices()) options_.on_news(notice);
  }

  // Saves waiting results until `ended` is set. After a request to stop, closes `client` if the
  // server stays silent, which cancels the slots' calls.
  void WatchOutboxAndStop(const client::Client& client, const Event& ended) {
    while (!WaitForAny({ended.descriptor(), stop_.drain.descriptor()}, kTick)) Tick();
    Close(absl::OkStatus());
    if (simulating_ > 0 && !stop_.abort.is_set() && controller_ == nullptr) {
      options_.on_news("finishing the running trials; another signal gives them back");
    }
    for (absl::Duration quiet; !ended.Wait(kTick);) {
      Tick();
      quiet = simulating_ > 0 ? absl::ZeroDuration() : quiet + kTick;
      if (quiet >= kShutdownTimeout) client.Close();
    }
  }

  // Tells all slots to take no more trials, and records the first error.
  void Close(const absl::Status& status, bool only_on_error = false) {
    if (only_on_error && status.ok()) return;
    const std::lock_guard lock(mutex_);
    if (!absl::IsCancelled(status) || !stop_.drain.is_set()) status_.Update(status);
    closing_ = true;
    if (!status.ok() || stop_.drain.is_set()) leave_jobs_.Set();
    idle_.notify_all();
  }

  // One slot's loop: reports the last result, asks for the next trial, and simulates it.
  absl::Status RunSlot() {
    SlotEvaluator slot;
    Unreported finished;
    std::optional<FailureStreak::RunningTrial> running;
    while (!closing_ && !stop_.drain.is_set()) {
      const absl::StatusOr<v1::TellAndAskResponse> answer = session_.TellAndAsk(finished);
      NATGRAD_ASSIGN_OR_RETURN(const bool paused, HandleAnswer(finished, answer));
      if (finished.empty()) running.reset();
      if (!answer.ok()) continue;
      if (answer->trials().empty()) {
        if (answer->progress().state() == v1::SESSION_STATE_STOPPED) break;
        if (!answer->limit_reached().empty() && !told_of_limit_.exchange(true)) {
          options_.on_news("some slots wait: " + answer->limit_reached());
        }
        Idle(client::RetryDelay(*answer));
        continue;
      }
      // A new generation may have begun, with work for the idle slots too.
      idle_.notify_one();
      const v1::Trial& trial = answer->trials(0);
      running.emplace(streak_);
      if (paused || running->follows_alarm()) {
        finished.push_back(client::Interruption(trial, "every trial was failing"));
      } else if (stop_.drain.is_set()) {
        finished.push_back(client::Interruption(trial, "the worker is stopping"));
      } else {
        NATGRAD_ASSIGN_OR_RETURN(
            const bool needed, controller_ == nullptr ? absl::StatusOr<bool>(true)
                                                      : controller_->AwaitTurn(trial, leave_jobs_));
        if (needed) finished = Work(slot, trial);
      }
    }
    return TellAll(finished);
  }

  absl::Status FinishAdopted(const v1::Trial& trial) {
    SlotEvaluator slot{.adopted = true};
    const FailureStreak::RunningTrial running(streak_);
    Unreported finished = Work(slot, trial);
    return TellAll(finished);
  }

  absl::Status TellAll(Unreported& finished) {
    while (!finished.empty()) {
      NATGRAD_RETURN_IF_ERROR(HandleAnswer(finished, session_.Tell(finished)).status());
    }
    return absl::OkStatus();
  }

  // Returns what to tell of the trial. That is nothing if its job is left to the next worker.
  Unreported Work(SlotEvaluator& slot, const v1::Trial& trial) {
    const absl::StatusOr<v1::Result> result = Simulate(slot, trial);
    Close(result.status(), /*only_on_error=*/true);
    if (result.ok() && !result->has_interruption()) return {*result};
    if (controller_ != nullptr && leave_jobs_.is_set() && controller_->HasJob(trial)) return {};
    return {result.ok() ? *result
                        : client::Interruption(trial, std::string(result.status().message()))};
  }

  // Evaluates the trial, and puts its result in the outbox. An error ends this worker.
  absl::StatusOr<v1::Result> Simulate(SlotEvaluator& slot, const v1::Trial& trial) {
    NATGRAD_ASSIGN_OR_RETURN(Digests before, guard_.BeforeSimulation());
    if (!slot.evaluator || !ChangedParts(slot.digests, before).empty() || controller_ != nullptr) {
      EvaluatorOptions options = options_.evaluator;
      if (controller_ != nullptr) options.placement = controller_->PlacementFor(before);
      slot.evaluator.emplace(simulator_, std::move(options));
      slot.digests = before;
    }
    if (slot.adopted) before = WithoutStamps(std::move(before));
    ++simulating_;
    const absl::StatusOr<Evaluation> evaluation = slot.evaluator->Evaluate(
        trial, controller_ != nullptr ? Stop{leave_jobs_, leave_jobs_} : stop_, audience_);
    --simulating_;
    NATGRAD_RETURN_IF_ERROR(evaluation.status());
    const v1::Result& result = evaluation->result;
    if (evaluation->cut_off && result.has_interruption() && !result.killed()) {
      Report(result, "was " + result.interruption());
    }
    if (result.has_interruption()) return result;
    const std::optional<CurveReading>& curve = evaluation->curve;
    if (curve && curve->tally.measurements == 0 && !result.has_failure() &&
        !told_of_empty_curve_.exchange(true)) {
      options_.on_news(absl::StrCat("simulator.progress found no measurement in trial ", trial.id(),
                                    ": ", curve->why_empty));
    }

    // The guard may wait for the server, and the result must be safe by then. That of a scheduler's
    // job is safe in its folder.
    const bool saved = controller_ == nullptr && guard_.IsUnchangedSince(before);
    if (saved) outbox_.Add(trial, result, FunctionOf(before));
    const absl::StatusOr<bool> admitted = guard_.Admits(trial, result, before);
    if (admitted.ok() ? !*admitted : absl::IsInvalidArgument(admitted.status())) {
      outbox_.Remove(result);
    }
    NATGRAD_RETURN_IF_ERROR(admitted.status());
    if (!*admitted) return client::Interruption(trial, "the simulator was edited while it ran");
    if (const auto flaw =
            controller_ != nullptr ? controller_->FindFlaw(trial, result, guard_) : std::nullopt) {
      Report(result, "goes out again: " + *flaw);
      return client::Interruption(trial, *flaw);
    }
    if (!saved) outbox_.Add(trial, result, FunctionOf(guard_.CurrentDigests()));
    return result;
  }

  // Handles the server's answer to `told`, and leaves in `told` what must still be reported.
  // Returns whether too many trials in a row have failed. A trial that another worker finished
  // first is not an error.
  template <typename Response>
  absl::StatusOr<bool> HandleAnswer(Unreported& told, const absl::StatusOr<Response>& answer) {
    if (answer.ok()) options_.on_progress(answer->progress());
    if (told.empty()) {
      NATGRAD_RETURN_IF_ERROR(answer.status());
      return false;
    }
    const v1::Result result = std::exchange(told, {}).front();
    const bool success = result.problem_case() == v1::Result::PROBLEM_NOT_SET;
    if (absl::IsInvalidArgument(answer.status()) && success) {
      told.push_back(FailureForRefusal(result, answer.status()));
      return false;
    }
    if (client::UnknownTrialIndex(answer.status())) {
      if (!result.has_interruption()) ImportOrphan(result);
      if (controller_ != nullptr) controller_->Release(result);
      return false;
    }
    if (!absl::IsAlreadyExists(answer.status())) NATGRAD_RETURN_IF_ERROR(answer.status());
    if (!result.has_interruption()) outbox_.Remove(result);
    if (controller_ != nullptr) controller_->Release(result);
    if (!answer.ok()) {
      Report(result, absl::StrCat("was finished elsewhere: ", answer.status().message()));
      return false;
    }
    const std::string& note = answer->acknowledgements(0).note();
    if (!note.empty()) Report(result, "has a note: " + note);
    // A trial that was stopped early leaves a streak as it is: it might have failed further on.
    if (success && !result.stopped_early()) streak_.NoteSuccess(FullResults(answer->progress()));
    if (answer->acknowledgements(0).state() != v1::TRIAL_STATE_FAILED || success ||
        (result.has_interruption() && !result.killed())) {
      if (result.killed()) Report(result, "goes out again: " + result.interruption());
      return false;
    }
    const std::string& reason = result.killed() ? result.interruption() : result.failure();
    Report(result, "failed: " + reason);
    const auto alarm = streak_.NoteFailure(reason, FullResults(answer->progress()));
    if (!alarm || closing_ || session_.done()) return false;
    Close(Pause(*alarm), /*only_on_error=*/true);
    return true;
  }

  // Imports a result whose trial the session no longer has, as after a backup was restored.
  void ImportOrphan(const v1::Result& result) {
    const absl::Status status = outbox_.Import(result);
    Report(result,
           absl::StrCat("is no longer in the session, and its result ",
                        status.ok() ? "is imported" : "cannot be imported: ", status.message()));
  }

  // The failure that replaces a result which the server refused, as when the number of constraints
  // changes from trial to trial.
  static v1::Result FailureForRefusal(const v1::Result& result, const absl::Status& status) {
    v1::Trial trial;
    trial.set_id(result.trial_id());
    trial.set_attempt(result.attempt());
    trial.set_ticket(result.ticket());
    return client::Failure(trial, absl::StrCat("the result was refused: ", status.message()));
  }

  // Pauses the session after a streak of failures, unless only this worker fails. An error ends
  // this worker.
  absl::Status Pause(const FailureStreak::Alarm& alarm) {
    if (alarm.others_succeed) {
      return absl::FailedPreconditionError(
          alarm.message + "\nThis worker stops: others succeed, so look at this machine.");
    }
    NATGRAD_RETURN_IF_ERROR(session_.Update({.paused = true}).status());
    const std::string message = absl::StrCat(
        alarm.message, "\nThe session is paused, to spare its budget. Find the cause with ",
        "`natgrad run JOB --dry-run`,\nor raise simulator.pause_after. To go on, ",
        options_.outlasts_pause ? "use `natgrad resume`." : "run the same command.");
    if (!options_.outlasts_pause) return absl::FailedPreconditionError(message);
    options_.on_news(message);
    return absl::OkStatus();
  }

  void Report(const v1::Result& result, const std::string& what) const {
    options_.evaluator.on_trouble(absl::StrCat("trial ", result.trial_id(), " ", what));
  }

  void Idle(absl::Duration delay) {
    std::unique_lock lock(mutex_);
    if (!closing_) idle_.wait_for(lock, absl::ToChronoMicroseconds(delay));
  }

  const client::Session& session_;
  const Simulator& simulator_;
  const WorkerOptions& options_;
  const Stop stop_;
  Controller* const controller_;
  // Set once the slots are to stop following the scheduler's jobs.
  const Event leave_jobs_;
  Outbox outbox_;
  FunctionGuard guard_;
  FailureStreak streak_;
  LongRuns long_runs_;
  const Audience audience_;
  std::atomic<int> simulating_ = 0;
  std::atomic<bool> told_of_limit_ = false;
  std::atomic<bool> told_of_refusal_ = false;
  std::atomic<bool> told_of_empty_curve_ = false;

  std::mutex mutex_;
  std::condition_variable idle_;
  std::atomic<bool> closing_ = false;  // Set under mutex_.
  absl::Status status_;                // Guarded by mutex_.
};

}  // namespace

absl::Status RunWorker(const client::Client& client, const client::Session& session,
                       const Simulator& simulator, const WorkerOptions& options, const Stop& stop) {
  AllowDescriptors(options.slots);
  if (!simulator.scheduler) return Worker(session, simulator, options, stop, nullptr).Run(client);
  NATGRAD_ASSIGN_OR_RETURN(const auto controller, Controller::Open(session, simulator, options));
  // The check of an edited simulator shares the controller's polls.
  WorkerOptions shared = options;
  shared.evaluator.placement.scheduler = &controller->scheduler();
  return Worker(session, simulator, shared, stop, controller.get()).Run(client);
}

}  // namespace natgrad::worker
