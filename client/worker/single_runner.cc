// Runs the simulator as a new process, in a new folder, for each trial.
#include "base/status_macros.h"
#include "client/worker/runner.h"

namespace natgrad::worker {
namespace {

class SingleRunner : public Runner {
 public:
  explicit SingleRunner(const Simulator& simulator) : simulator_(simulator) {}

  absl::StatusOr<Simulation> Run(const v1::Trial& trial, const Event& abort,
                                 Watch& watch) override {
    NATGRAD_ASSIGN_OR_RETURN(ScratchFolder scratch, ScratchFolder::Create());
    NATGRAD_ASSIGN_OR_RETURN(Simulation simulation,
                             PrepareSimulation(simulator_, trial, std::move(scratch)));

    NATGRAD_ASSIGN_OR_RETURN(Process process,
                             Process::Start(simulation.invocation, simulation.folder));
    process.Send(simulation.request);
    process.CloseInput();
    watch.Begin({.folder = simulation.folder.path(), .earlier_files = &simulation.earlier_files});
    const auto listen = [&](absl::string_view piece) {
      watch.Hear(piece);
      return false;
    };
    simulation.process =
        process.Finish(process.Follow(simulator_.timeout, &abort, listen, watch.stop_event()));
    return simulation;
  }

 private:
  const Simulator& simulator_;
};

}  // namespace

std::unique_ptr<Runner> MakeSingleRunner(const Simulator& simulator) {
  return std::make_unique<SingleRunner>(simulator);
}

}  // namespace natgrad::worker
