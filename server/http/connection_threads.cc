#include "server/http/connection_threads.h"

#include <thread>

namespace natgrad::server {

void ConnectionThreads::enqueue(std::function<void()> serve) {
  std::unique_lock lock(mutex_);
  one_ended_.wait(lock, [this] { return running_ < limit_; });
  ++running_;
  std::thread([this, serve = std::move(serve)] {
    serve();
    const std::lock_guard ending(mutex_);
    --running_;
    one_ended_.notify_all();
  }).detach();
}

void ConnectionThreads::shutdown() {
  std::unique_lock lock(mutex_);
  one_ended_.wait(lock, [this] { return running_ == 0; });
}

}  // namespace natgrad::server
