// Keeps finished results safe while the server cannot be reached.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cpp/client.h"
#include "client/worker/unsent.pb.h"

namespace natgrad::worker {

// Holds the results that the server has not yet acknowledged. A result that has to wait is written
// to a file of its own, so that it outlasts the worker. Thread-safe.
class Outbox {
 public:
  using Notify = std::function<void(const std::string&)>;

  // `session` must outlive the outbox.
  Outbox(const client::Session& session, std::filesystem::path folder, Notify notify)
      : session_(session), folder_(std::move(folder)), notify_(std::move(notify)) {}

  // Sends the results that earlier workers left in the folder, if they belong to this session and
  // come from the simulator that it has on record. Returns a reason for each file that stays.
  absl::StatusOr<std::vector<std::string>> Deliver() const;

  void Add(const v1::Trial& trial, const v1::Result& result, const v1::Function& function);
  void Remove(const v1::Result& result);
  // Imports a result as a new trial, and removes it from the outbox. This is for a result whose
  // trial the session no longer has.
  absl::Status Import(const v1::Result& result);

  // Writes to disk the results that were already here at the previous call.
  void SaveWaiting();
  // Writes all remaining results to disk, and tells the user where they are.
  void Close();

 private:
  struct Pending {
    UnsentResult content;
    // Whether SaveWaiting has seen this result before.
    bool waiting = false;
    // Empty until the result has been written to disk.
    std::filesystem::path file;
  };
  // A trial's id and ticket.
  using Key = std::pair<int64_t, std::string>;

  absl::Status Save(Pending& pending) const;
  absl::Status DeliverFile(const std::filesystem::path& file) const;

  const client::Session& session_;
  const std::filesystem::path folder_;
  const Notify notify_;
  std::mutex mutex_;
  std::map<Key, Pending> pending_;  // Guarded by mutex_.
};

}  // namespace natgrad::worker
