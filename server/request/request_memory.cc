#include "server/request/request_memory.h"

#include <malloc.h>

namespace natgrad::server {
namespace {

// A smaller request takes less than its connection and its thread do, and is never refused.
constexpr size_t kLeastCountedBytes = size_t{16} << 10U;
constexpr size_t kLeastLargeBytes = size_t{1} << 20U;
constexpr size_t kLeastTrimmedBytes = size_t{16} << 20U;

}  // namespace

RequestMemory::Pool& RequestMemory::PoolFor(size_t bytes) {
  return bytes < kLeastLargeBytes ? ordinary_ : large_;
}

RequestMemory::Reservation::~Reservation() {
  // Freed memory stays with the arena of the thread that used it, so the peaks of requests that
  // came one after another on different threads would add up.
  if (bytes_ >= kLeastTrimmedBytes) malloc_trim(0);
  Resize(0).IgnoreError();
}

absl::Status RequestMemory::Reservation::Resize(size_t bytes) {
  if (bytes < kLeastCountedBytes) bytes = 0;
  if (bytes == bytes_) return absl::OkStatus();
  const std::lock_guard lock(memory_.mutex_);
  Pool& old_pool = memory_.PoolFor(bytes_);
  Pool& new_pool = memory_.PoolFor(bytes);
  const size_t of_others = new_pool.reserved - (&new_pool == &old_pool ? bytes_ : 0);
  if (bytes > bytes_ && of_others > 0 && of_others + bytes > new_pool.capacity) {
    return absl::UnavailableError("the server is busy with other large requests; try again");
  }
  old_pool.reserved -= bytes_;
  new_pool.reserved += bytes;
  bytes_ = bytes;
  return absl::OkStatus();
}

}  // namespace natgrad::server
