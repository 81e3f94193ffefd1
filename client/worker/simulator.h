// One evaluation: write the inputs, run the command, read the metrics.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "client/worker/event.h"
#include "client/worker/measurement.h"
#include "client/worker/template.h"
#include "natgrad/v1/session.pb.h"

namespace natgrad::worker {

// A file or folder that each trial finds in its own folder.
struct Input {
  std::filesystem::path source;
  std::filesystem::path name;
  // Unset: `source` is copied.
  std::optional<Template> content;
};

struct Metric {
  std::string name;
  NumberPattern pattern;
  // In the trial's folder. Unset: standard output.
  std::optional<std::filesystem::path> file;
};

struct Simulator {
  std::filesystem::path job_folder;
  std::string program;
  std::vector<Template> arguments;
  std::vector<Input> inputs;
  std::vector<Metric> metrics;
  absl::Duration timeout = absl::InfiniteDuration();
};

// The parameters of `spec`, and trial.id, trial.seed and job.dir.
Shapes PlaceholderShapes(const v1::Spec& spec);

// A success, a failure or, once `stop` is set, an interruption. An error means that this machine
// cannot run the simulator.
absl::StatusOr<v1::Result> Evaluate(const Simulator& simulator, const v1::Trial& trial,
                                    const Event& stop);

}  // namespace natgrad::worker
