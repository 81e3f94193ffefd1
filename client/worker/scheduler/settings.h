// What a job file says about handing trials to a cluster's scheduler.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "client/worker/input/template.h"

namespace natgrad::worker {

// The default of `folder`, beside the job file.
inline constexpr char kDefaultSchedulerFolder[] = "natgrad-jobs";

// The placeholders that only `submit` has, and the one that only `cancel` has.
inline constexpr char kScriptPlaceholder[] = "scheduler.script";
inline constexpr char kNamePlaceholder[] = "scheduler.name";
inline constexpr char kLogPlaceholder[] = "scheduler.log";
inline constexpr char kIdPlaceholder[] = "scheduler.id";

// The table [scheduler].
struct SchedulerSettings {
  enum class Type : uint8_t { kSlurm, kCommands };

  struct Command {
    std::string program;
    std::vector<Template> arguments;
  };

  // Where the jobs of this session are.
  std::filesystem::path session_folder() const { return folder / session_folder_name; }

  Type type = Type::kSlurm;
  // For kSlurm: more arguments of sbatch.
  std::vector<Template> options;
  // For kCommands.
  Command submit;
  Command poll;
  Command cancel;

  // Shell text that runs on the node before the simulator.
  std::string setup;
  std::filesystem::path job_folder;
  // An absolute path, which the nodes see too.
  std::filesystem::path folder;
  std::string session_folder_name;
  // Unset: it grows with the age of the jobs.
  std::optional<absl::Duration> poll_interval;
  // How long a node's writes may take to show on this machine. The default is the longest time for
  // which NFS caches attributes, unless it is mounted otherwise: see `acdirmax` in nfs(5).
  absl::Duration latency = absl::Seconds(60);
};

}  // namespace natgrad::worker
