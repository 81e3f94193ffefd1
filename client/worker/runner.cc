#include "client/worker/runner.h"

#include "base/status_macros.h"
#include "client/worker/input/inputs.h"

namespace natgrad::worker {

absl::StatusOr<Simulation> PrepareSimulation(const Simulator& simulator, const v1::Trial& trial,
                                             ScratchFolder scratch) {
  const Values values = PlaceholderValues(simulator, trial);
  Simulation simulation{std::move(scratch), MakeInvocation(simulator, values)};
  const std::filesystem::path& folder = simulation.folder.path();
  // Templates come last, so that one can replace a file of a copied folder.
  NATGRAD_RETURN_IF_ERROR(CopyFiles(simulator, folder));
  NATGRAD_RETURN_IF_ERROR(WriteTemplates(simulator, values, folder));
  if (simulator.driver != nullptr) {
    simulation.invocation.shell_reads_plain_script = true;
    NATGRAD_RETURN_IF_ERROR(simulator.driver->Prepare(trial, folder, simulation.invocation));
  }
  if (simulator.json_input) simulation.request = RequestLine(simulator, trial, folder);
  simulation.earlier_files = EarlierFiles(simulator, folder);
  return simulation;
}

}  // namespace natgrad::worker
