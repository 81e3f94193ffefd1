// gRPC's standard health checks.
#pragma once

#include <atomic>

#include "server/rpc/raw_service.h"

namespace natgrad::server {

// Serves grpc.health.v1.Health to anyone. gRPC's built-in health service is not used, because it
// would buffer a request of any size. Safe for concurrent use.
class Health {
 public:
  // This object must outlive the service.
  void AddHandlers(RawService& service);

  void SetServing(bool serving) { serving_ = serving; }

  // Tells the watchers that the server no longer serves, and ends their streams.
  void End() { ended_ = true; }

 private:
  bool IsServing() const { return serving_ && !ended_; }

  absl::Status Check(RawCall& call, const RawService::Send& send) const;
  absl::Status Watch(RawCall& call, const RawService::Send& send);

  std::atomic<bool> serving_ = false;
  std::atomic<bool> ended_ = false;
  std::atomic<int> watchers_ = 0;
};

}  // namespace natgrad::server
