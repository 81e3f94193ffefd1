// Backups that a server sends to its clients.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "server/store/store.h"

namespace natgrad::backup {

// Opens streams of backups, and limits how many run at once. Safe for concurrent use.
class Streams {
 public:
  // A running backup keeps the database from reclaiming space, and may keep a core busy. The limit
  // was not tuned.
  static constexpr size_t kMaxConcurrentBackups = 2;
  // Well below the 4 MiB that gRPC clients accept in one message by default.
  static constexpr size_t kMaxPieceBytes = size_t{1} << 20U;

  // Sends the bytes of the file in pieces. It stops at the first error of `send`.
  using Stream =
      std::function<absl::Status(const std::function<absl::Status(std::string_view)>& send)>;

  // The store must outlive this object, and this object its streams.
  explicit Streams(server::Store& store) : store_(store) {}

  // Opens a backup of the store as it is now: of `project`, or of all projects if that is unset. A
  // project may run only one backup at a time, so that it cannot lock the others out.
  absl::StatusOr<Stream> Open(const std::optional<std::string>& project);

  // Makes every stream end with UNAVAILABLE.
  void End();

 private:
  struct RunningBackup;

  absl::Status SendPieces(std::string_view bytes,
                          const std::function<absl::Status(std::string_view)>& send);

  server::Store& store_;
  std::mutex mutex_;
  std::multiset<std::optional<std::string>> running_;  // Guarded by mutex_.
  bool ending_ = false;                                // Guarded by mutex_.
};

}  // namespace natgrad::backup
