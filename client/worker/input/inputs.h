// Passes a trial's point to the simulator: in its arguments, environment, files or standard input.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "client/worker/simulator.h"

namespace natgrad::worker {

// Whether any value is derived from the parameters alone.
bool HasDerivedInputs(const Simulator& simulator);

// The names that placeholders may use: the parameters, the derived values, trial.id, trial.seed and
// job.dir.
Shapes PlaceholderShapes(const Simulator& simulator);
Values PlaceholderValues(const Simulator& simulator, const v1::Trial& trial);

// All templates of the job: the arguments, the environment's values and the template files.
std::vector<const Template*> TemplatesOf(const Simulator& simulator);

// Checks that each placeholder can write the trial's value. An error fails the trial.
absl::Status CheckFormats(const Simulator& simulator, const v1::Trial& trial);

// Copies the job's `files` into `folder`.
absl::Status CopyFiles(const Simulator& simulator, const std::filesystem::path& folder);
absl::Status WriteTemplates(const Simulator& simulator, const Values& values,
                            const std::filesystem::path& folder);

Invocation MakeInvocation(const Simulator& simulator, const Values& values);

// The line for standard input: {"id": ..., "seed": ..., "folder": ..., "params": {...}}. It also
// has "derived": {...} if any value is derived from the parameters alone.
std::string RequestLine(const Simulator& simulator, const v1::Trial& trial,
                        const std::filesystem::path& folder);

}  // namespace natgrad::worker
