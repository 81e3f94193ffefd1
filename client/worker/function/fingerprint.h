// Digests the parts of a simulator (see parts.h), so that an edit to any of them is noticed.
#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "client/worker/function/parts.h"
#include "natgrad/v1/session.pb.h"

namespace natgrad::worker {

// A digest for each part, by the part's name, as in Session.function.
using Digests = std::map<std::string, std::string>;

Digests DigestsOf(const v1::Function& function);
v1::Function FunctionOf(const Digests& digests);

// Returns the names of the parts that differ. Files that the simulator writes are left out, and so
// are metrics that only one side reads.
std::vector<std::string> ChangedParts(const Digests& before, const Digests& after);

// Returns digests for a simulation that began before they were taken. They cannot show that it has
// left a presumed output alone.
Digests WithoutStamps(Digests digests);

// Digests a simulator's parts as they are at the moment, and learns which of the files that the job
// names are written by the simulator itself, such as a log or a counter. Thread-safe.
//
// Nothing tells who wrote a file: a user may save one while a simulation runs. So a file that has
// changed is at first only presumed to be output, and is watched again after the first successful
// simulation that leaves it alone.
class Fingerprint {
 public:
  explicit Fingerprint(const Simulator& simulator);

  // Returns the current digests. Reads only the files that were touched since the last call.
  Digests Take();

  // The same, but a file that has a copy under `copies`, at its whole path, counts as that copy.
  Digests TakeWithCopies(const std::filesystem::path& copies);

  // Like ChangedParts, but uses what has been learned so far about which files are output.
  std::vector<std::string> Changes(const Digests& before, const Digests& after);

  // Adopts the files that other workers have recorded as written by the simulator.
  void LearnFromSession(const Digests& stored);
  // Presumes that `files` are output, and so are the files that `stored` marks as presumed output.
  void PresumeOutput(const Digests& files, const Digests& stored);
  // Returns the digests of the data files that `stored` lacks, although they have not changed since
  // `time`.
  Digests UnrecordedFiles(const Digests& stored, absl::Time time);
  // Returns the digests of the data files that were absent or empty in `earlier`, and are not now.
  Digests FilesMadeSince(const Digests& earlier);
  // When the first of the files was last written that differ from `earlier`. Nothing if none does.
  std::optional<absl::Time> TimeOfEdit(const Digests& earlier);
  // Learns from the digests around a successful simulation. A file that was absent at first and
  // changed during it is output. A presumed output that was left alone is an input after all, and
  // gets its real digest in `before` and `after`. Returns whether anything was learned.
  bool LearnFromSuccess(Digests& before, Digests& after);
  // Learns from the digests around a comparison: a file that changed meanwhile is presumed to be
  // output. Returns the names of those files.
  std::vector<std::string> LearnFromRepeat(const Digests& before, const Digests& after);

 private:
  struct KnownFile {
    // The file's inode, size and time of change. Empty while the file is too new to trust them.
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
