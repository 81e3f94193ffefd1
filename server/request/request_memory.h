// Bounds the memory that requests take, however many arrive at once.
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

  // The memory that is set aside for one request. It is released on destruction.
  class Reservation {
   public:
    explicit Reservation(RequestMemory& memory) : memory_(memory) {}
    Reservation(const Reservation&) = delete;
    Reservation& operator=(const Reservation&) = delete;
    ~Reservation();

    // Sets the reservation to `bytes`. If other requests leave no room, it returns UNAVAILABLE and
    // changes nothing.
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
  // The bytes that large requests have released since freed memory was last returned to the system.
  std::atomic<size_t> untrimmed_bytes_ = 0;
  std::mutex mutex_;
  // All guarded by mutex_. A request that is alone in a pool always fits, since the limits on one
  // request bound its size. The capacities were not tuned: larger ones refuse fewer requests under
  // load, and raise the server's peak memory.
  Pool ordinary_ = {.capacity = size_t{32} << 20U};
  Pool large_ = {.capacity = size_t{64} << 20U};
  // Holds one request that has fully arrived and finds no room in its own pool. Without this, two
  // large requests could cause each other's refusal forever, each arriving while the other is being
  // sent again.
  Pool overflow_ = {.capacity = 0};
};

}  // namespace natgrad::server
