// A long computation that holds up no call for long, and keeps its optimizer deterministic.
//
// The job runs on a thread of its own and counts its work in nominal nanoseconds. The optimizer
// grants it a slice with each result, and takes its answer once the grants cover that count. So the
// answer arrives at the same call on any machine. A call waits for one slice at most, and not at
// all when evaluations are slow enough for the thread to run ahead.
#pragma once

#include <atomic>
#include <condition_variable>
#include <future>
#include <mutex>
#include <optional>
#include <utility>

namespace natgrad {

// Thread-safe. On its own it is a meter that nothing waits for.
class WorkMeter {
 public:
  // Announces work that is about to be done. The amount must depend on the job's input alone.
  void Spend(double nanoseconds);

  // Once true, the job's answer will be ignored, so it should return soon.
  bool cancelled() const { return cancelled_; }

  void Cancel() { cancelled_ = true; }
  void Finish();

  // Waits until it is known whether all the work comes to at most `grant`.
  bool FinishesWithin(double grant);

 private:
  std::atomic<bool> cancelled_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
  // Guarded by mutex_.
  double spent_ = 0;
  double awaited_ = 0;
  bool finished_ = false;
};

template <typename Answer>
class PacedJob {
 public:
  // `work` maps a WorkMeter& to the answer, and owns all that it reads.
  template <typename Work>
  explicit PacedJob(Work work)
      : answer_(std::async(std::launch::async, [this, work = std::move(work)]() mutable {
          const Finisher finisher{meter_};
          return work(meter_);
        })) {}

  ~PacedJob() { meter_.Cancel(); }

  // The answer, if `grant` covers the work. It can be taken once.
  std::optional<Answer> Take(double grant) {
    if (!meter_.FinishesWithin(grant)) return std::nullopt;
    return answer_.get();
  }

 private:
  struct Finisher {
    ~Finisher() { meter.Finish(); }
    WorkMeter& meter;
  };

  WorkMeter meter_;
  std::future<Answer> answer_;  // Its destructor waits for the thread.
};

}  // namespace natgrad
