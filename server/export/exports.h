// The exports that a server is sending to its clients, and the limits on their number.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/export/trial_file.h"
#include "server/store/store.h"

namespace natgrad::server {

// Starts the exports of all projects. An export reads a frozen view of the store, so it takes no
// session's lock, and its file shows the session as it was at one moment. Safe for concurrent use.
class Exports {
 public:
  // Each export holds a connection to the database, keeps the database from reclaiming space, and
  // may keep a core busy. The numbers are not tuned. One project cannot take every place.
  static constexpr size_t kMaxOnServer = 8;
  static constexpr size_t kMaxInProject = 4;

  // Sends the file, and stops at the first error of `send`. The export keeps its place among those
  // in progress until the last copy of this function is destroyed.
  using Stream = std::function<absl::Status(const TrialFile::Send& send)>;

  // The store must outlive this object, and this object must outlive its streams.
  explicit Exports(Store& store) : store_(store) {}

  // Checks the request. At a limit, the error is RESOURCE_EXHAUSTED with a retry hint. For
  // `front_only`, `front_ids` are the members of the front, whose trials must be stored.
  absl::StatusOr<Stream> Open(const std::string& project, const v1::ExportTrialsRequest& request,
                              const std::vector<int64_t>& front_ids);

  // Makes every stream end with UNAVAILABLE.
  void End() { ending_ = true; }

 private:
  struct InProgress;

  Store& store_;
  std::atomic<bool> ending_ = false;
  std::mutex mutex_;
  std::multiset<std::string> projects_in_progress_;  // One entry an export. Guarded by mutex_.
};

}  // namespace natgrad::server
