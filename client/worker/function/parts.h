// Finds what a job's results depend on: its settings, its inputs and the files that it names.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>

#include "client/worker/simulator.h"

namespace natgrad::worker {

// The parts of a simulator. Each part has a name, such as "simulator.command" or "file model.py",
// that stays the same when the job's folder is moved.
struct FunctionParts {
  // The settings, with the folders taken out of the paths in them.
  std::map<std::string, std::string> texts;
  // The templates, which are read once, when the job is loaded.
  std::map<std::string, std::set<std::filesystem::path>> templates;
  // The files that each simulation may read. They need not exist.
  std::map<std::string, std::set<std::filesystem::path>> files;
  // The names of the `files` that are plainly output: logs, and the targets of `>`.
  std::set<std::string> written;
};

FunctionParts FindFunctionParts(const Simulator& simulator);

// Whether the file is a script or an executable, as opposed to data.
bool IsProgram(const std::filesystem::path& path);

}  // namespace natgrad::worker
