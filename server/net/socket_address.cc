#include "server/net/socket_address.h"

#include <arpa/inet.h>

#include <array>

#include "absl/strings/str_cat.h"

namespace natgrad::server {

std::optional<SocketAddress> SocketAddress::OfOwnEnd(int socket) {
  SocketAddress address = {};
  socklen_t size = sizeof address;
  return getsockname(socket, &address.any, &size) == 0 ? std::optional(address) : std::nullopt;
}

std::optional<SocketAddress> SocketAddress::OfPeer(int socket) {
  SocketAddress address = {};
  socklen_t size = sizeof address;
  return getpeername(socket, &address.any, &size) == 0 ? std::optional(address) : std::nullopt;
}

uint16_t SocketAddress::port() const {
  return ntohs(family() == AF_INET ? four.sin_port : six.sin6_port);
}

void SocketAddress::set_port(uint16_t port) {
  (family() == AF_INET ? four.sin_port : six.sin6_port) = htons(port);
}

std::string_view SocketAddress::host_bytes() const {
  if (family() == AF_INET) return {reinterpret_cast<const char*>(&four.sin_addr), sizeof(in_addr)};
  return {reinterpret_cast<const char*>(&six.sin6_addr), sizeof(in6_addr)};
}

std::string SocketAddress::Text() const {
  std::array<char, INET6_ADDRSTRLEN> host = {};
  inet_ntop(family(), static_cast<const void*>(host_bytes().data()), host.data(), host.size());
  return family() == AF_INET ? absl::StrCat(host.data(), ":", port())
                             : absl::StrCat("[", host.data(), "]:", port());
}

}  // namespace natgrad::server
