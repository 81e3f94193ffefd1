// Runs the simulator for one trial after another.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "client/worker/process/process.h"
#include "client/worker/result/earlier_files.h"
#include "client/worker/simulator.h"

namespace natgrad::worker {

struct Simulation {
  ScratchFolder folder;
  Invocation invocation;
  // What went to standard input.
  std::string request;
  EarlierFiles earlier_files;
  ProcessResult process;
  // The line with which a persistent simulator answered.
  std::optional<std::string> reply;
};

class Runner {
 public:
  virtual ~Runner() = default;

  // An error means that this machine cannot run the simulator.
  virtual absl::StatusOr<Simulation> Run(const v1::Trial& trial, const Event& abort) = 0;

  // Says that the last simulation gave none of the numbers that the goal needs, or only some.
  virtual void NoteIncompleteAnswer() {}
};

// With a new process for each trial. `simulator` must outlive the runner.
std::unique_ptr<Runner> MakeSingleRunner(const Simulator& simulator);

// With one process, which is started again after a crash or a timeout. A simulation's folder lasts
// until the next one is run.
std::unique_ptr<Runner> MakePersistentRunner(const Simulator& simulator);

}  // namespace natgrad::worker
