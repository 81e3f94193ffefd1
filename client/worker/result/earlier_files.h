// Keeps the old content of a trial's input files from being read as its result.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "client/worker/process/files.h"
#include "client/worker/simulator.h"

namespace natgrad::worker {

// The files that the job searches for numbers or messages, in which old lines could pass for new
// ones.
std::set<std::filesystem::path> SearchedLogs(const Simulator& simulator);

// Remembers the files that a trial's folder held before its simulation. Their content may look like
// a result, as when a folder under `files` still has the output of a run by hand.
class EarlierFiles {
 public:
  struct Earlier {
    std::filesystem::file_time_type write_time;
    size_t size = 0;
    // The last lines, if the file is one that a simulation may append its results or curve to.
    std::string end;
    // The first lines, if the file is the one that `progress` follows.
    std::string beginning;
  };
  // By their path in the folder.
  using Files = std::map<std::filesystem::path, Earlier>;

  EarlierFiles() = default;
  // Must be constructed after all inputs have been written. Sets the files' times back a little, so
  // that any later write shows.
  EarlierFiles(const Simulator& simulator, const std::filesystem::path& folder);
  // From what another process has remembered.
  EarlierFiles(std::filesystem::path folder, Files files)
      : folder_(std::move(folder)), files_(std::move(files)) {}

  const Files& files() const { return files_; }
  // Null if the folder did not hold the file.
  const Earlier* Find(const std::filesystem::path& file) const;

  // Returns the part of `content`, which was read from `file`, that the simulation wrote. It is an
  // error if the simulation did not write the file at all.
  absl::StatusOr<Tail> NewPart(const std::filesystem::path& file, Tail content) const;

 private:
  std::filesystem::path folder_;
  Files files_;
};

}  // namespace natgrad::worker
