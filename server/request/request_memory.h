#pragma once

#include <cstddef>
#include <mutex>

#include "absl/status/status.h"

namespace natgrad::server {

// The memory that all requests of a server may take together, from their first byte until they are
// answered. Large requests have a pool of their own, so that they cannot crowd out ordinary ones.
// Safe for concurrent use.
class RequestMemory {
 public:
  // What one request takes. It is given back on destruction.
  class Reservation {
   public:
    explicit Reservation(RequestMemory& memory) : memory_(memory) {}
    Reservation(const Reservation&) = delete;
    Reservation& operator=(const Reservation&) = delete;
    ~Reservation();

    // UNAVAILABLE, with no change, if other requests leave no room. A request that has its pool to
    // itself always fits, since the limits on one request bound it.
    absl::Status Resize(size_t bytes);

   private:
    RequestMemory& memory_;
    size_t bytes_ = 0;
  };

 private:
  struct Pool {
    size_t capacity = 0;
    size_t reserved = 0;
  };

  Pool& PoolFor(size_t bytes);

  std::mutex mutex_;
  // Both guarded by mutex_.
  Pool ordinary_ = {.capacity = size_t{32} << 20U};
  Pool large_ = {.capacity = size_t{96} << 20U};
};

}  // namespace natgrad::server
