#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "client/worker/function/parts.h"
#include "natgrad/v1/session.pb.h"

namespace natgrad::worker {

// By the name of the part, as in Session.function.
using Digests = std::map<std::string, std::string>;

Digests DigestsOf(const v1::Function& function);
v1::Function FunctionOf(const Digests& digests);

// The names of the parts that differ, but for the files that the simulator writes and the metrics
// that only one side reads.
std::vector<std::string> ChangedParts(const Digests& before, const Digests& after);

// Digests a simulator's parts as they are at the moment, and learns which of the files that the job
// names are written by the simulator itself, such as a log or a counter. Thread-safe.
//
// Nothing tells who wrote a file: a user may save one while a simulation runs. So a file that has
// changed is at first only presumed to be output, and is watched again after the first successful
// simulation that leaves it alone.
class Fingerprint {
 public:
  explicit Fingerprint(const Simulator& simulator);

  // Reads only the files that have been touched since the last call.
  Digests Take();

  // As ChangedParts, but by what is known now of the files that the simulator writes.
  std::vector<std::string> Changes(const Digests& before, const Digests& after);

  // Takes over what other workers have found.
  void LearnFromSession(const Digests& stored);
  // Presumes that these files are output, as are those for which `stored` says so.
  void PresumeOutput(const Digests& files, const Digests& stored);
  // The data files that `stored` lacks although they have not changed since `time`.
  Digests UnrecordedFiles(const Digests& stored, absl::Time time);
  // A file that was absent at first, and changed during a success, is the simulator's. A presumed
  // output that was left alone is not, and gets its digest in `before` and `after`. Returns whether
  // anything was learned.
  bool LearnFromSuccess(Digests& before, Digests& after);
  // A file that changes while trials are evaluated again is presumed to be output. Returns the
  // names of the new ones.
  std::vector<std::string> LearnFromRepeat(const Digests& before, const Digests& after);

 private:
  struct KnownFile {
    // Its inode, size and time of change. Empty: those cannot be trusted yet.
    std::string stamp;
    std::string digest;
  };

  std::string DigestOfFiles(const std::set<std::filesystem::path>& paths);
  const std::string& DigestOfFile(const std::filesystem::path& path);

  std::mutex mutex_;
  // All guarded by mutex_.
  FunctionParts parts_;
  Digests fixed_;  // Of the settings and the templates.
  std::map<std::filesystem::path, KnownFile> known_;
  std::set<std::string> absent_at_first_;
  std::set<std::string> presumed_output_;
  std::map<std::string, int> changes_in_a_row_;
};

}  // namespace natgrad::worker
