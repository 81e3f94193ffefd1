#include "server/http/protocol/byte_stream.h"

#include <poll.h>

#include <array>
#include <boost/asio/write.hpp>

#include "server/net/socket_address.h"

namespace natgrad::server {
namespace {

// Adapts a ByteStream::Done to the signature of Asio's completion handlers.
struct Completion {
  void operator()(const boost::system::error_code& error, size_t bytes = 0) const {
    done(error ? std::nullopt : std::optional(bytes));
  }

  ByteStream::Done done;
};

}  // namespace

ByteStream::ByteStream(boost::asio::io_context& context, OwnedSocket socket,
                       boost::asio::ssl::context* tls)
    : socket_(context) {
  using boost::asio::ip::tcp;
  const std::optional<SocketAddress> address = SocketAddress::OfOwnEnd(socket.get());
  socket_.assign(address && address->family() == AF_INET6 ? tcp::v6() : tcp::v4(), socket.get());
  socket.Release();
  if (tls != nullptr) tls_.emplace(socket_, *tls);
}

void ByteStream::Handshake(const Done& done) {
  if (!tls_) return done(0);
  tls_->async_handshake(boost::asio::ssl::stream_base::server, Completion{done});
}

void ByteStream::ReadSome(boost::asio::mutable_buffer space, const Done& done) {
  if (tls_) return tls_->async_read_some(space, Completion{done});
  socket_.async_read_some(space, Completion{done});
}

void ByteStream::Write(std::string_view first, std::string_view second, const Done& done) {
  const std::array<boost::asio::const_buffer, 2> parts = {
      {{first.data(), first.size()}, {second.data(), second.size()}}};
  if (tls_) return boost::asio::async_write(*tls_, parts, Completion{done});
  boost::asio::async_write(socket_, parts, Completion{done});
}

void ByteStream::EndReading() { shutdown(socket_.native_handle(), SHUT_RD); }
void ByteStream::EndWriting() { shutdown(socket_.native_handle(), SHUT_WR); }
void ByteStream::EndBoth() { shutdown(socket_.native_handle(), SHUT_RDWR); }

void ByteStream::ResetOnClose(bool on) {
  const linger no_time = {.l_onoff = on ? 1 : 0, .l_linger = 0};
  setsockopt(socket_.native_handle(), SOL_SOCKET, SO_LINGER, &no_time, sizeof no_time);
}

bool ByteStream::PeerHasLeft() {
  pollfd state = {socket_.native_handle(), POLLRDHUP};
  return poll(&state, 1, /*timeout=*/0) > 0;
}

}  // namespace natgrad::server
