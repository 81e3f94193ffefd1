// Runs a long computation, such as refitting a model, in the background while keeping its optimizer
// deterministic.
//
// The job runs on its own thread, and counts its work in nominal nanoseconds: an estimate that
// depends only on its input, and not on a clock. The optimizer grants the job a slice of such time
// with each result, and takes the answer once the grants cover the whole count. So the answer is
// taken at the same call on every machine. A call waits for at most one slice of work, and not at
// all when evaluations are slow enough for the thread to stay ahead.
#pragma once

#include <atomic>
#include <condition_variable>
#include <future>
#include <mutex>
#include <optional>
#include <utility>

namespace natgrad {

// Counts a job's work. Thread-safe. Code that is run directly, without a PacedJob, can be given a
// meter that nothing reads.
class WorkMeter {
 public:
  // Announces work that is about to be done. The amount must depend on the job's input alone.
  void Spend(double nanoseconds);

  // Once true, the job's answer will be ignored, so it should return soon.
  bool cancelled() const { return cancelled_; }

  void Cancel() { cancelled_ = true; }
  // Records that the job has done all its work.
  void Finish();

  // Returns whether the job's total work is at most `grant`, and blocks until that is known.
  bool FinishesWithin(double grant);

 private:
  std::atomic<bool> cancelled_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
  // Guarded by mutex_.
  double spent_ = 0;
  double awaited_ = 0;  // The grant of the latest FinishesWithin.
  bool finished_ = false;
};

// Starts the job when constructed. The destructor cancels the job and waits for its thread.
template <typename Answer>
class PacedJob {
 public:
  // `work` takes a WorkMeter& and returns the answer. It must own everything that it reads.
  template <typename Work>
  explicit PacedJob(Work work)
      : answer_(std::async(std::launch::async, [this, work = std::move(work)]() mutable {
          const Finisher finisher{meter_};
          return work(meter_);
        })) {}

  ~PacedJob() { meter_.Cancel(); }

  // Returns the answer if `grant`, the total granted so far, covers the work. The answer can be
  // taken only once.
  std::optional<Answer> Take(double grant) {
    if (!meter_.FinishesWithin(grant)) return std::nullopt;
    return answer_.get();
  }

 private:
  // Finishes the meter even if the work throws, so that Take never waits for ever.
  struct Finisher {
    ~Finisher() { meter.Finish(); }
    WorkMeter& meter;
  };

  WorkMeter meter_;
  std::future<Answer> answer_;  // Its destructor waits for the thread.
};

}  // namespace natgrad
