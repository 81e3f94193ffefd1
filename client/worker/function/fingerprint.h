#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "client/worker/function/parts.h"
#include "natgrad/v1/session.pb.h"

namespace natgrad::worker {

// By the name of the part, as in Session.function.
using Digests = std::map<std::string, std::string>;

Digests DigestsOf(const v1::Function& function);
v1::Function FunctionOf(const Digests& digests);

// The names of the parts that differ, but for the files that the simulator writes.
std::vector<std::string> ChangedParts(const Digests& before, const Digests& after);

// Digests a simulator's parts as they are at the moment, and learns which of the files that the job
// names are written by the simulator itself, such as a log or a counter. Thread-safe.
class Fingerprint {
 public:
  explicit Fingerprint(const Simulator& simulator);

  // Reads only the files that have been touched since the last call.
  Digests Take();

  // ChangedParts, but for the files that have since been found to be the simulator's.
  std::vector<std::string> Changes(const Digests& before, const Digests& after);

  // Takes over what other workers have found.
  void LearnFromSession(const Digests& stored);
  // A file that was absent at first, and changed during a success, is the simulator's. Returns
  // whether there was a new one.
  bool LearnFromSuccess(const Digests& before, const Digests& after);
  // So is one that changes again while a trial is repeated because of its change. Returns the names
  // of the new ones.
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
  std::map<std::string, int> changes_in_a_row_;
};

}  // namespace natgrad::worker
