// A ticket is the server's token for the point of a trial. With it, the server can refuse a result
// whose trial id has come to mean another point. Not a public header.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <string>

#include "absl/status/status.h"
#include "natgrad/v1/trial.pb.h"

namespace natgrad::client {

// Remembers the tickets of the trials that a session handle has given out and not yet reported,
// even if their lease is lost, so that a result that names only a trial id can get one.
// Thread-safe.
class Tickets {
 public:
  void Add(const v1::Trial& trial);
  void Remove(const v1::Result& result);

  // Gives the result its trial's ticket, unless it has one.
  absl::Status Attach(v1::Result& result);

 private:
  std::mutex mutex_;
  // The tickets by trial id, guarded by mutex_. An id can have two if the server's data folder was
  // replaced by an older copy, and the server then gave the same id to another point.
  std::map<int64_t, std::set<std::string>> tickets_;
};

}  // namespace natgrad::client
