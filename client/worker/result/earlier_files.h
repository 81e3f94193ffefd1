// Keeps the old content of a trial's input files from being read as its result.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "client/worker/process/files.h"
#include "client/worker/simulator.h"

namespace natgrad::worker {

// Remembers the files that a trial's folder held before its simulation. Their content may look like
// a result, as when a folder under `files` still has the output of a run by hand.
class EarlierFiles {
 public:
  EarlierFiles() = default;
  // Must be constructed after all inputs have been written. Sets the files' times back a little, so
  // that any later write shows.
  EarlierFiles(const Simulator& simulator, const std::filesystem::path& folder);

  // Returns the part of `content`, which was read from `file`, that the simulation wrote. It is an
  // error if the simulation did not write the file at all.
  absl::StatusOr<Tail> NewPart(const std::filesystem::path& file, Tail content) const;

 private:
  struct Earlier {
    std::filesystem::file_time_type write_time;
    size_t size = 0;
    // The last lines, if the file is one that a simulation may append its results to.
    std::string end;
  };

  std::filesystem::path folder_;
  std::map<std::filesystem::path, Earlier> files_;  // By their path in the folder.
};

}  // namespace natgrad::worker
