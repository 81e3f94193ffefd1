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

// The results that the server has not yet acknowledged. Those that wait are written to a folder, a
// file for each, so that they outlast the worker. Thread-safe.
class Outbox {
 public:
  using Say = std::function<void(const std::string&)>;

  // `session` must outlive the outbox.
  Outbox(const client::Session& session, std::filesystem::path folder, Say say)
      : session_(session), folder_(std::move(folder)), say_(std::move(say)) {}

  // Reports what earlier workers have left in the folder, if it is from this session and from the
  // simulator that the session has on record. Returns why each of the other files stays.
  absl::StatusOr<std::vector<std::string>> Deliver() const;

  void Add(const v1::Trial& trial, const v1::Result& result, const v1::Function& function);
  void Remove(const v1::Result& result);
  // Stores a result whose trial the session does not have as a new trial, and removes it.
  absl::Status Import(const v1::Result& result);

  // Writes the results that were already here at the last call.
  void SaveWaiting();
  // Writes all that are left, and says where they are.
  void Close();

 private:
  struct Pending {
    UnsentResult content;
    bool waiting = false;
    // Empty: not written.
    std::filesystem::path file;
  };
  // A trial's id and ticket.
  using Key = std::pair<int64_t, std::string>;

  absl::Status Save(Pending& pending) const;
  absl::Status DeliverFile(const std::filesystem::path& file) const;

  const client::Session& session_;
  const std::filesystem::path folder_;
  const Say say_;
  std::mutex mutex_;
  std::map<Key, Pending> pending_;  // Guarded by mutex_.
};

}  // namespace natgrad::worker
