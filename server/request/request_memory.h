#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>

#include "absl/status/status.h"

namespace natgrad::server {

// The memory that all requests of a server may take together, from their first byte until they are
// answered. Large requests have a pool of their own, so that they cannot crowd out ordinary ones.
// Safe for concurrent use.
class RequestMemory {
 private:
  struct Pool {
    size_t capacity = 0;
    size_t reserved = 0;
  };

 public:
  enum class Stage : uint8_t { kArriving, kArrived };

  // What one request takes. It is given back on destruction.
  class Reservation {
   public:
    explicit Reservation(RequestMemory& memory) : memory_(memory) {}
    Reservation(const Reservation&) = delete;
    Reservation& operator=(const Reservation&) = delete;
    ~Reservation();

    // UNAVAILABLE, with no change, if other requests leave no room.
    absl::Status Resize(size_t bytes, Stage stage);
    void Release();

   private:
    bool FitsIn(const Pool& pool, size_t bytes) const;
    void MoveTo(Pool* pool, size_t bytes);

    RequestMemory& memory_;
    Pool* pool_ = nullptr;
    size_t bytes_ = 0;
  };

 private:
  // What large requests have given back since freed memory was last returned to the system.
  std::atomic<size_t> untrimmed_bytes_ = 0;
  std::mutex mutex_;
  // All guarded by mutex_. A request that has a pool to itself always fits, since the limits on one
  // request bound it.
  Pool ordinary_ = {.capacity = size_t{32} << 20U};
  Pool large_ = {.capacity = size_t{64} << 20U};
  // For one request that has arrived and finds no room above. Without it, two large requests could
  // refuse each other for ever: each would arrive while the other is being sent again.
  Pool overflow_ = {.capacity = 0};
};

}  // namespace natgrad::server
