// Finds what a job's results depend on: its settings, its inputs and the files that it names.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>

#include "client/worker/simulator.h"

namespace natgrad::worker {

// Each has a name, such as "simulator.command" or "file model.py", that is the same wherever the
// job's folder lies.
struct FunctionParts {
  // The settings, with the folders taken out of the paths in them.
  std::map<std::string, std::string> texts;
  // Read once, when the job is loaded.
  std::map<std::string, std::set<std::filesystem::path>> templates;
  // Read by each simulation. They need not exist.
  std::map<std::string, std::set<std::filesystem::path>> files;
  // Those of `files` that are plainly the simulator's output: logs, and the targets of `>`.
  std::set<std::string> written;
};

FunctionParts FindFunctionParts(const Simulator& simulator);

// Whether the file is a script or an executable, as opposed to data.
bool IsProgram(const std::filesystem::path& path);

}  // namespace natgrad::worker
