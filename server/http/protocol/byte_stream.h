// Hides from a connection whether its socket uses TLS.
#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/context.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <functional>
#include <optional>
#include <string_view>

#include "server/net/owned_socket.h"

namespace natgrad::server {

// A connected socket, with or without TLS. Only the thread of its io_context may use it. The stream
// and any buffer passed to it must stay alive until `done` is called on that thread.
class ByteStream {
 public:
  // Gets the number of bytes, or nothing if the stream has ended or failed.
  using Done = std::function<void(std::optional<size_t>)>;

  // `tls` may be null.
  ByteStream(boost::asio::io_context& context, OwnedSocket socket, boost::asio::ssl::context* tls);

  // Null without TLS.
  const SSL* tls() { return tls_ ? tls_->native_handle() : nullptr; }

  void Handshake(const Done& done);
  void ReadSome(boost::asio::mutable_buffer space, const Done& done);
  void Write(std::string_view first, std::string_view second, const Done& done);

  // Makes every read fail that would have to wait, including one that is waiting now.
  void EndReading();
  // Signals the end of the stream to the peer.
  void EndWriting();
  // Makes all reads and writes fail.
  void EndBoth();

  // While this is on, the peer sees a reset instead of a proper end when the socket is closed, also
  // if the process is killed. From any thread.
  void ResetOnClose(bool on);

  // Whether the peer has closed its side. May be called from any thread.
  bool PeerHasLeft();

 private:
  boost::asio::ip::tcp::socket socket_;
  std::optional<boost::asio::ssl::stream<boost::asio::ip::tcp::socket&>> tls_;
};

}  // namespace natgrad::server
