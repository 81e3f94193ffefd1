// Runs the simulator as a new process, in a new folder, for each trial.
#include "base/status_macros.h"
#include "client/worker/input/inputs.h"
#include "client/worker/runner.h"

namespace natgrad::worker {
namespace {

class SingleRunner : public Runner {
 public:
  explicit SingleRunner(const Simulator& simulator) : simulator_(simulator) {}

  absl::StatusOr<Simulation> Run(const v1::Trial& trial, const Event& abort,
                                 Watch& watch) override {
    const Values values = PlaceholderValues(simulator_, trial);
    NATGRAD_ASSIGN_OR_RETURN(ScratchFolder scratch, ScratchFolder::Create());
    Simulation simulation{std::move(scratch), MakeInvocation(simulator_, values)};
    const std::filesystem::path& folder = simulation.folder.path();
    // Templates come last, so that one can replace a file of a copied folder.
    NATGRAD_RETURN_IF_ERROR(CopyFiles(simulator_, folder));
    NATGRAD_RETURN_IF_ERROR(WriteTemplates(simulator_, values, folder));
    if (simulator_.driver != nullptr) {
      simulation.invocation.shell_reads_plain_script = true;
      NATGRAD_RETURN_IF_ERROR(simulator_.driver->Prepare(trial, folder, simulation.invocation));
    }
    if (simulator_.json_input) simulation.request = RequestLine(simulator_, trial, folder);
    simulation.earlier_files = EarlierFiles(simulator_, folder);

    NATGRAD_ASSIGN_OR_RETURN(Process process,
                             Process::Start(simulation.invocation, simulation.folder));
    process.Send(simulation.request);
    process.CloseInput();
    watch.Begin({.folder = folder});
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
