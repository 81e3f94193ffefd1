// What differs from one scheduler to another: its commands, and the meaning of what they print.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/worker/process/process.h"
#include "client/worker/result/cut_off.h"
#include "client/worker/scheduler/folder/batch_job.h"
#include "client/worker/scheduler/settings.h"

namespace natgrad::worker {

// Shows a message to the user. It is called from many threads at once.
using Notifier = std::function<void(const std::string&)>;

// A job as a poll lists it.
struct ListedJob {
  enum class State : uint8_t {
    kQueued,
    // Running, or not known to be anything else.
    kActive,
    kEnded,
  };

  std::string id;
  // Empty if the poll does not tell.
  std::string name;
  State state = State::kActive;
  // Set if the scheduler ended the job.
  std::optional<CutOff> cut_off;
  // Why a queued job will not start unless someone acts. Empty if nothing is in its way.
  std::string obstacle;
};

// What a failed submission means.
enum class Refusal : uint8_t { kTemporary, kPermanent, kUnclear };

// Runs nothing itself, and has no state.
class Backend {
 public:
  virtual ~Backend() = default;

  // `values` are the trial's.
  virtual Invocation SubmitCommand(const BatchJob& job, const Values& values) const = 0;
  // The job's id in the submit command's standard output. Empty if there is none.
  virtual std::string IdIn(const std::string& output) const = 0;
  virtual Refusal JudgeRefusal(int exit_code, const std::string& errors) const = 0;

  // One command lists all of the user's jobs.
  virtual Invocation PollCommand() const = 0;
  virtual std::vector<ListedJob> ParsePoll(const std::string& output) const = 0;
  // Whether `listed` is the job of this name and id. The id may be empty, or have been reused.
  virtual bool IsSameJob(const ListedJob& listed, const std::string& name,
                         const std::string& id) const = 0;

  virtual Invocation CancelCommand(const ListedJob& job) const = 0;

  // How the scheduler ended a job, by the job's log, which outlasts the scheduler's own memory.
  virtual std::optional<CutOff> CutOffIn(const std::string& /*log*/) const { return std::nullopt; }
};

// `settings` must outlive the backend.
std::unique_ptr<Backend> MakeSlurmBackend(const SchedulerSettings& settings);
std::unique_ptr<Backend> MakeCommandsBackend(const SchedulerSettings& settings);

// The causes that both backends report.
inline CutOff TimeLimitCutOff() {
  return {CutOff::Kind::kFailure, "ended at the scheduler's time limit"};
}
inline CutOff MemoryCutOff() { return {CutOff::Kind::kKill, "killed for lack of memory"}; }

}  // namespace natgrad::worker
