// Runs the simulator as a job of a cluster's scheduler.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "client/worker/runner.h"
#include "natgrad/v1/session.pb.h"

namespace natgrad::worker {

struct Scheduler;
class WorkFolder;

// What a scheduled runner shares with the rest of its process. All that it points to must outlive
// the runner.
struct JobPlacement {
  // Null: the runner has a link of its own.
  Scheduler* scheduler = nullptr;
  // The session's folder. Its jobs outlast the runner, and are found again by their trial. Null:
  // the runner's jobs are cancelled if it is aborted, and removed when it ends.
  WorkFolder* work_folder = nullptr;
  // The digests of the simulator, for a new job's record.
  v1::Function function;
  // Once this is false, a job that has not started is withdrawn.
  std::function<bool()> is_wanted = [] { return true; };
};

// Run makes sure that the trial's job exists exactly once, waits for it, and reads what it left. So
// it may be repeated for a trial, also by a later process. `simulator` must have a scheduler, and
// outlive the runner.
std::unique_ptr<Runner> MakeScheduledRunner(const Simulator& simulator, JobPlacement placement,
                                            std::function<void(const std::string&)> notify);

}  // namespace natgrad::worker
