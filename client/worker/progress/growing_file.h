// Follows a file that a simulation is writing, perhaps on another machine.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "client/worker/progress/curve_reader.h"
#include "client/worker/result/earlier_files.h"

namespace natgrad::worker {

// The file may appear late, be truncated or be replaced. It is known by its content and not by its
// inode: as long as it begins and goes on as it did when it was last read, only the rest is new.
class GrowingFile {
 public:
  explicit GrowingFile(std::filesystem::path path) : path_(std::move(path)) {}

  // Says what the file held before the simulation. Those lines are no measurements.
  void SkipEarlier(const EarlierFiles::Earlier& earlier, CurveReader& reader);

  // Gives `reader` what the file has gained up to the time of this call. Returns false if
  // `cancelled` ended that early.
  bool ReadNew(CurveReader& reader, absl::FunctionRef<bool()> cancelled);

  // Why the file could not be opened in the last call, if so.
  const absl::Status& status() const { return status_; }

 private:
  std::filesystem::path path_;
  absl::Status status_;
  // How much has been read, and the first and last bytes of that.
  off_t offset_ = 0;
  std::string head_;
  std::string tail_;
};

}  // namespace natgrad::worker
