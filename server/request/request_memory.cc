#include "server/request/request_memory.h"

#include <malloc.h>

namespace natgrad::server {
namespace {

// None of these three sizes was tuned. A request below this one takes less memory than its
// connection and its thread do, so it is not counted and never refused.
constexpr size_t kLeastCountedBytes = size_t{16} << 10U;
// Requests of at least this size use the pool for large requests.
constexpr size_t kLeastLargeBytes = size_t{1} << 20U;
// Freed memory is returned to the system each time large requests have released this much.
constexpr size_t kLeastTrimmedBytes = size_t{16} << 20U;

}  // namespace

RequestMemory::Reservation::~Reservation() {
  Release();
  // malloc keeps freed memory in the arena of the thread that used it. Without a trim, the peaks of
  // successive requests on different threads would add up.
  if (memory_.untrimmed_bytes_ < kLeastTrimmedBytes) return;
  memory_.untrimmed_bytes_ = 0;
  malloc_trim(0);
}

absl::Status RequestMemory::Reservation::Resize(size_t bytes, Stage stage) {
  if (bytes < kLeastCountedBytes) {
    Release();
    return absl::OkStatus();
  }
  const std::lock_guard lock(memory_.mutex_);
  Pool* pool = bytes < kLeastLargeBytes ? &memory_.ordinary_ : &memory_.large_;
  if (!FitsIn(*pool, bytes) && stage == Stage::kArrived) pool = &memory_.overflow_;
  if (!FitsIn(*pool, bytes)) {
    return absl::UnavailableError("the server is busy with other large requests; try again");
  }
  MoveTo(pool, bytes);
  return absl::OkStatus();
}

void RequestMemory::Reservation::Release() {
  if (pool_ == nullptr) return;
  if (bytes_ >= kLeastLargeBytes) memory_.untrimmed_bytes_ += bytes_;
  const std::lock_guard lock(memory_.mutex_);
  MoveTo(nullptr, 0);
}

bool RequestMemory::Reservation::FitsIn(const Pool& pool, size_t bytes) const {
  const size_t of_others = pool.reserved - (&pool == pool_ ? bytes_ : 0);
  return of_others == 0 || of_others + bytes <= pool.capacity;
}

void RequestMemory::Reservation::MoveTo(Pool* pool, size_t bytes) {
  if (pool_ != nullptr) pool_->reserved -= bytes_;
  if (pool != nullptr) pool->reserved += bytes;
  pool_ = pool;
  bytes_ = bytes;
}

}  // namespace natgrad::server
