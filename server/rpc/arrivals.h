// Enforces the limits of a request on gRPC messages that have not fully arrived.
#pragma once

#include <grpcpp/server_context.h>

#include <chrono>
#include <condition_variable>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "server/request/request_memory.h"

namespace natgrad::server {

// Bounds the memory, threads and time that gRPC messages take while they arrive.
//
// gRPC buffers a whole message, of up to 4 GiB, before it compares its size with the limit, and it
// does not tell how much of a message has come. So a thread looks at the calls that still wait for
// their message, asks the kernel how many bytes their connections have received meanwhile, and
// cancels the calls whose bytes are too many or too late. Safe for concurrent use.
class Arrivals {
 private:
  struct Connection;

 public:
  // Registers a call as waiting for a message of up to `max_bytes`, for the object's lifetime.
  class Wait {
   public:
    Wait(Arrivals& arrivals, grpc::ServerContextBase& context, size_t max_bytes);
    Wait(const Wait&) = delete;
    Wait& operator=(const Wait&) = delete;
    ~Wait();

    // Records that the message has arrived, so that its bytes are no longer charged to the
    // connection.
    void NoteArrival(size_t bytes) { arrived_bytes_ = bytes; }

   private:
    friend class Arrivals;

    Arrivals& arrivals_;
    grpc_call* const call_;
    const size_t max_bytes_;
    const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    size_t arrived_bytes_ = 0;
    // The rest is guarded by the mutex of `arrivals_`.
    std::list<Wait*>::iterator place_;
    std::shared_ptr<Connection> connection_;
    // The connection's undelivered bytes when this wait began.
    int64_t undelivered_at_start_ = 0;
    bool inspected_ = false;
    bool cancelled_ = false;
  };

  // The memory must outlive this object.
  explicit Arrivals(RequestMemory& memory);

  // Registers a new connection. Call this before handing the socket to gRPC.
  void NoteConnection(int socket);

 private:
  using Cancellations = std::vector<std::pair<grpc_call*, absl::Status>>;

  void Supervise(const std::stop_token& stop);
  Cancellations Inspect();
  static absl::Status CheckBytes(Connection& connection, const std::vector<Wait*>& waits);

  RequestMemory& memory_;
  std::mutex mutex_;
  std::condition_variable_any has_waits_;
  // All guarded by mutex_.
  std::list<Wait*> waits_;  // Oldest first.
  bool supervisor_sleeps_ = false;
  // gRPC does not report closing a socket, so an entry stays until its descriptor is used again.
  absl::flat_hash_map<std::string, std::shared_ptr<Connection>> connections_by_peer_;
  absl::flat_hash_map<int, std::string> peers_by_socket_;
  std::jthread supervisor_;
};

}  // namespace natgrad::server
