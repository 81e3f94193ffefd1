#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <string>

#include "absl/status/status.h"
#include "client/cpp/client.h"

namespace natgrad::worker {

// The results that the server has not yet acknowledged. Those that wait are written to a folder, a
// file for each, so that they outlast the worker. Thread-safe.
class Outbox {
 public:
  using Say = std::function<void(const std::string&)>;

  Outbox(std::filesystem::path folder, Say say)
      : folder_(std::move(folder)), say_(std::move(say)) {}

  // Tells what earlier workers have left in the folder.
  absl::Status Deliver(const client::Session& session) const;

  void Add(const v1::Trial& trial, const v1::Result& result);
  void Remove(int64_t trial_id);

  // Writes the results that were already here at the last call.
  void SaveWaiting();
  // Writes all that are left, and says where they are.
  void Close();

 private:
  struct Letter {
    // The point is kept too: by the time of delivery the name may be another session's.
    v1::ImportedTrial content;
    bool waiting = false;
    // Empty: not written.
    std::filesystem::path file;
  };

  absl::Status Save(Letter& letter) const;
  absl::Status DeliverFile(const client::Session& session, const std::filesystem::path& file) const;

  const std::filesystem::path folder_;
  const Say say_;
  std::mutex mutex_;
  std::map<int64_t, Letter> letters_;  // By trial. Guarded by mutex_.
};

}  // namespace natgrad::worker
