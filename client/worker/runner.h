// Runs the simulator for one trial after another.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "client/worker/process/process.h"
#include "client/worker/progress/watch.h"
#include "client/worker/result/cut_off.h"
#include "client/worker/result/earlier_files.h"
#include "client/worker/simulator.h"

namespace natgrad::worker {

// One finished run of the simulator, before its output is read.
struct Simulation {
  ScratchFolder folder;
  Invocation invocation;
  // The text that was sent to the simulator's standard input.
  std::string request;
  EarlierFiles earlier_files;
  ProcessResult process;
  // The line with which a persistent simulator answered.
  std::optional<std::string> reply;
  // Set if a scheduler's job ended before its simulation did.
  std::optional<CutOff> cut_off;
};

// Writes the trial's input files into `scratch`. The simulation has yet to be run.
absl::StatusOr<Simulation> PrepareSimulation(const Simulator& simulator, const v1::Trial& trial,
                                             ScratchFolder scratch);

// A way to run the simulator: as a new process for each trial, as one persistent process, or as a
// scheduler's job.
class Runner {
 public:
  virtual ~Runner() = default;

  // Runs one simulation under `watch`, whose comment says what a runner owes it. An error means
  // that this machine cannot run the simulator.
  virtual absl::StatusOr<Simulation> Run(const v1::Trial& trial, const Event& abort,
                                         Watch& watch) = 0;

  // Tells the runner that the last simulation lacked a number that the goal needs.
  virtual void NoteIncompleteAnswer() {}
  // Tells the runner that the last simulation is void, and that its trial needs another.
  virtual void NoteRetry() {}
};

// Makes a runner that starts a new process for each trial. `simulator` must outlive the runner.
std::unique_ptr<Runner> MakeSingleRunner(const Simulator& simulator);

// Makes a runner that keeps one process, and starts it again after a crash, a timeout or an early
// stop. A simulation's folder lasts until the next simulation is run.
std::unique_ptr<Runner> MakePersistentRunner(const Simulator& simulator);

}  // namespace natgrad::worker
