#include "client/worker/worker.h"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "client/cpp/trial.h"

namespace natgrad::worker {
namespace {

// How long a stopping worker waits for its simulators and then for the server.
constexpr absl::Duration kFarewell = absl::Seconds(5);

class Worker {
 public:
  Worker(const client::Session& session, const Simulator& simulator, const WorkerOptions& options,
         const Event& stop)
      : session_(session), simulator_(simulator), options_(options), stop_(stop) {}

  // Runs one slot to its end, after which the others ask for no more trials.
  void RunSlot() { Close(Work()); }

  void Close(const absl::Status& status) {
    const std::lock_guard lock(mutex_);
    status_.Update(status);
    closing_ = true;
    idle_.notify_all();
  }

  absl::Status status() {
    const std::lock_guard lock(mutex_);
    return status_;
  }

 private:
  absl::Status Work() {
    std::vector<v1::Result> finished;
    while (!closing_ && !stop_.is_set()) {
      const absl::StatusOr<v1::TellAndAskResponse> answer = session_.TellAndAsk(finished);
      NATGRAD_RETURN_IF_ERROR(Review(finished, answer));
      finished.clear();
      if (!answer.ok()) continue;
      if (answer->trials().empty()) {
        if (answer->progress().state() == v1::SESSION_STATE_STOPPED) break;
        Idle(client::RetryDelay(*answer));
        continue;
      }
      // A new generation may have begun, with work for the idle slots too.
      idle_.notify_one();
      finished.push_back(Run(answer->trials(0)));
    }
    return finished.empty() ? absl::OkStatus() : Review(finished, session_.Tell(finished));
  }

  v1::Result Run(const v1::Trial& trial) {
    absl::StatusOr<v1::Result> result = Evaluate(simulator_, trial, stop_);
    if (result.ok()) return *std::move(result);
    Close(result.status());
    return client::Interruption(trial, std::string(result.status().message()));
  }

  // Passes on what the server made of `told`. Losing a race for a trial is no error.
  template <typename Response>
  absl::Status Review(const std::vector<v1::Result>& told, const absl::StatusOr<Response>& answer) {
    if (absl::IsAlreadyExists(answer.status()) && !told.empty()) {
      Report(told.front(), absl::StrCat("was finished elsewhere: ", answer.status().message()));
      return absl::OkStatus();
    }
    if (absl::IsCancelled(answer.status()) && stop_.is_set()) {
      for (const v1::Result& result : told) Report(result, "could not be reported to the server");
      return absl::OkStatus();
    }
    NATGRAD_RETURN_IF_ERROR(answer.status());
    options_.on_progress(answer->progress());
    for (int i = 0; i < answer->acknowledgements_size(); ++i) {
      const std::string& note = answer->acknowledgements(i).note();
      if (told.at(i).has_failure()) Report(told[i], "failed: " + told[i].failure());
      if (!note.empty()) Report(told[i], "has a note: " + note);
    }
    return absl::OkStatus();
  }

  void Report(const v1::Result& result, const std::string& what) const {
    options_.on_trouble(absl::StrCat("trial ", result.trial_id(), " ", what));
  }

  void Idle(absl::Duration delay) {
    std::unique_lock lock(mutex_);
    if (!closing_) idle_.wait_for(lock, absl::ToChronoMicroseconds(delay));
  }

  const client::Session& session_;
  const Simulator& simulator_;
  const WorkerOptions& options_;
  const Event& stop_;

  std::mutex mutex_;
  std::condition_variable idle_;
  std::atomic<bool> closing_ = false;  // Set under mutex_.
  absl::Status status_;                // Guarded by mutex_.
};

}  // namespace

absl::Status RunWorker(const client::Client& client, const client::Session& session,
                       const Simulator& simulator, const WorkerOptions& options,
                       const Event& stop) {
  Worker worker(session, simulator, options, stop);
  const Event ended;
  const std::jthread watcher([&] {
    WaitForAny({ended.descriptor(), stop.descriptor()});
    worker.Close(absl::OkStatus());
    if (!ended.Wait(kFarewell)) client.Close();
  });
  std::vector<std::jthread> slots(options.slots);
  for (std::jthread& slot : slots) slot = std::jthread([&] { worker.RunSlot(); });
  slots.clear();
  ended.Set();
  return worker.status();
}

}  // namespace natgrad::worker
