// Gives a trial's point to the simulator.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "client/worker/simulator.h"

namespace natgrad::worker {

// The parameters of `spec`, and trial.id, trial.seed and job.dir.
Shapes PlaceholderShapes(const v1::Spec& spec);
Values PlaceholderValues(const Simulator& simulator, const v1::Trial& trial);

// Those of the arguments, the environment and the files.
std::vector<const Template*> TemplatesOf(const Simulator& simulator);

// An error says why the trial fails: a placeholder's format cannot hold its point.
absl::Status CheckFormats(const Simulator& simulator, const v1::Trial& trial);

absl::Status CopyFiles(const Simulator& simulator, const std::filesystem::path& folder);
absl::Status WriteTemplates(const Simulator& simulator, const Values& values,
                            const std::filesystem::path& folder);

Invocation MakeInvocation(const Simulator& simulator, const Values& values);

// {"id": ..., "seed": ..., "folder": ..., "params": {...}} and a line end.
std::string RequestLine(const Simulator& simulator, const v1::Trial& trial,
                        const std::filesystem::path& folder);

}  // namespace natgrad::worker
