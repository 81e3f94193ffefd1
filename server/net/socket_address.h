#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace natgrad::server {

// An IPv4 or IPv6 address with its port, in the form that the socket calls take.
union SocketAddress {
  // The addresses of a socket's two ends. Each is nullopt if the kernel reports an error, as for
  // the peer of an unconnected socket.
  static std::optional<SocketAddress> OfOwnEnd(int socket);
  static std::optional<SocketAddress> OfPeer(int socket);

  int family() const { return any.sa_family; }
  uint16_t port() const;
  void set_port(uint16_t port);
  // The IP address: 4 or 16 bytes, in network order.
  std::string_view host_bytes() const;
  // Returns text such as "127.0.0.1:7070" or "[::1]:7070".
  std::string Text() const;

  sockaddr_in6 six;
  sockaddr_in four;
  sockaddr any;
};

}  // namespace natgrad::server
