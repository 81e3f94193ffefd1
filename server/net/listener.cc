#include "server/net/listener.h"

#include <linux/tcp.h>
#include <netdb.h>
#include <poll.h>
#include <spdlog/spdlog.h>

#include <cerrno>
#include <chrono>
#include <cstring>
#include <set>

#include "server/net/socket_address.h"

namespace natgrad::server {
namespace {

// Keeps the thread from spinning while accept fails. The time was not tuned.
constexpr std::chrono::milliseconds kPauseAfterFailure(10);

void SetOption(const OwnedSocket& socket, int level, int option, int value) {
  setsockopt(socket.get(), level, option, &value, sizeof value);
}

std::vector<SocketAddress> Resolve(const std::string& host) {
  const addrinfo wanted = {.ai_flags = AI_PASSIVE, .ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  if (getaddrinfo(host == "::" ? nullptr : host.c_str(), "0", &wanted, &first) != 0) return {};
  std::vector<SocketAddress> addresses;
  std::set<std::string> seen;
  for (const addrinfo* found = first; found != nullptr; found = found->ai_next) {
    SocketAddress address = {};
    std::memcpy(&address, found->ai_addr, found->ai_addrlen);
    if (seen.insert(address.Text()).second) addresses.push_back(address);
  }
  freeaddrinfo(first);
  return addresses;
}

// Binds `socket` and listens on it. Returns 0, or the errno of the failure. Accepted connections
// inherit the socket's options.
int ListenOn(const SocketAddress& address, const OwnedSocket& socket) {
  if (!socket.valid()) return errno;
  SetOption(socket, SOL_SOCKET, SO_REUSEADDR, 1);
  SetOption(socket, IPPROTO_TCP, TCP_NODELAY, 1);
  if (address.family() == AF_INET6) SetOption(socket, IPPROTO_IPV6, IPV6_V6ONLY, 1);
  const bool listens =
      bind(socket.get(), &address.any, sizeof address) == 0 && listen(socket.get(), SOMAXCONN) == 0;
  return listens ? 0 : errno;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Listener>> Listener::Bind(const std::string& host, int port) {
  std::unique_ptr<Listener> listener(new Listener());
  listener->port_ = port;
  bool port_in_use = false;
  for (SocketAddress address : Resolve(host)) {
    address.set_port(listener->port_);
    OwnedSocket bound(socket(address.family(), SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    const int failure = ListenOn(address, bound);
    port_in_use = port_in_use || failure == EADDRINUSE;
    // A name may stand for an IPv6 address on a machine that has none.
    if (failure != 0) continue;
    listener->port_ = SocketAddress::OfOwnEnd(bound.get()).value_or(address).port();
    listener->sockets_.push_back(std::move(bound));
  }
  if (!port_in_use && !listener->sockets_.empty()) return listener;
  return absl::FailedPreconditionError("the port is in use, or the address is not this machine's");
}

Listener::~Listener() {
  thread_.request_stop();
  // Shutting the sockets down wakes the thread from poll.
  for (const OwnedSocket& socket : sockets_) shutdown(socket.get(), SHUT_RDWR);
}

void Listener::Start(std::function<void(OwnedSocket)> take) {
  thread_ = std::jthread(
      [this, take = std::move(take)](const std::stop_token& stop) { AcceptUntil(stop, take); });
}

void Listener::AcceptUntil(const std::stop_token& stop,
                           const std::function<void(OwnedSocket)>& take) const {
  std::vector<pollfd> waits;
  waits.reserve(sockets_.size());
  for (const OwnedSocket& socket : sockets_) waits.push_back({socket.get(), POLLIN});
  while (!stop.stop_requested()) {
    poll(waits.data(), waits.size(), /*timeout=*/-1);
    for (const pollfd& wait : waits) {
      if (wait.revents == 0 || stop.stop_requested()) continue;
      OwnedSocket connection(accept4(wait.fd, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
      if (!connection.valid()) {
        // This happens when the process has no descriptor left. The connection waits in the kernel.
        std::this_thread::sleep_for(kPauseAfterFailure);
        continue;
      }
      try {
        take(std::move(connection));
      } catch (const std::exception& error) {
        spdlog::error("dropped a new connection: {}", error.what());
      }
    }
  }
}

void EndWhenUnacknowledgedFor(std::chrono::milliseconds time, const OwnedSocket& socket) {
  SetOption(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, static_cast<int>(time.count()));
}

uint64_t BytesReceivedOn(int socket) {
  tcp_info info = {};
  socklen_t size = sizeof info;
  getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &size);
  return info.tcpi_bytes_received;
}

}  // namespace natgrad::server
