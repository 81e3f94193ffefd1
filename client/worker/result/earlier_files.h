#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "client/worker/process/files.h"
#include "client/worker/simulator.h"

namespace natgrad::worker {

// The files that a trial's folder held before its simulation. What they held then is no result,
// although it may look like one, as when a folder under `files` has the output of a run by hand.
class EarlierFiles {
 public:
  EarlierFiles() = default;
  // Call it when all inputs have been written.
  EarlierFiles(const Simulator& simulator, const std::filesystem::path& folder);

  // The part of `content`, which was read from `file`, that the simulation wrote. An error says
  // that it left the file alone.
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
