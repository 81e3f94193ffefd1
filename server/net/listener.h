// Listens on a TCP port for gRPC or HTTP. The server accepts connections itself, so that it can
// check who is connecting and measure what they send.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"
#include "server/net/owned_socket.h"

namespace natgrad::server {

// Accepts the TCP connections to one port, on a thread of its own.
class Listener {
 public:
  // Binds every address of `host`, which has no brackets; "::" is every address of IPv4 too. Port 0
  // takes a free one. Connections wait in the kernel until Start.
  static absl::StatusOr<std::unique_ptr<Listener>> Bind(const std::string& host, int port);

  ~Listener();

  int port() const { return port_; }

  // One of the listening sockets. The listener keeps its ownership.
  int descriptor() const { return sockets_.front().get(); }

  // Starts accepting. `take` gets each connection's socket, which is non-blocking and
  // close-on-exec.
  void Start(std::function<void(OwnedSocket)> take);

 private:
  Listener() = default;

  void AcceptUntil(const std::stop_token& stop, const std::function<void(OwnedSocket)>& take) const;

  std::vector<OwnedSocket> sockets_;
  int port_ = 0;
  std::jthread thread_;
};

// Makes a TCP connection fail once data that it has sent stays unacknowledged for `time`.
void EndWhenUnacknowledgedFor(std::chrono::milliseconds time, const OwnedSocket& socket);

// How many bytes have arrived on a TCP connection since it was opened.
uint64_t BytesReceivedOn(int socket);

}  // namespace natgrad::server
