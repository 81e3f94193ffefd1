#pragma once

#include <httplib.h>

#include <condition_variable>
#include <functional>
#include <mutex>

namespace natgrad::server {

// Gives each connection a thread. In the library's fixed pool, a few idle connections or streams
// would hold up everyone else. Past the limit, new connections wait in the kernel's queue.
class ConnectionThreads final : public httplib::TaskQueue {
 public:
  explicit ConnectionThreads(int limit) : limit_(limit) {}

  void enqueue(std::function<void()> serve) override;
  // Returns once every connection has ended.
  void shutdown() override;

 private:
  const int limit_;
  std::mutex mutex_;
  std::condition_variable one_ended_;
  int running_ = 0;  // Guarded by mutex_.
};

}  // namespace natgrad::server
