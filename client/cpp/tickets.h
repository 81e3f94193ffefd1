#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <string>

#include "absl/status/status.h"
#include "natgrad/v1/trial.pb.h"

namespace natgrad::client {

// The tickets of the trials that a handle has given out and not yet reported, also of those whose
// lease is lost. They tie a result that names only an id to its point. Thread-safe.
class Tickets {
 public:
  void Add(const v1::Trial& trial);
  void Remove(const v1::Result& result);

  // Gives the result its trial's ticket, unless it has one.
  absl::Status Attach(v1::Result& result);

 private:
  std::mutex mutex_;
  // By trial id. Guarded by mutex_. An id has two after a data folder was put back from a copy.
  std::map<int64_t, std::set<std::string>> tickets_;
};

}  // namespace natgrad::client
