// The life of one HTTP connection: reading requests, running their calls and sending the answers.
#pragma once

#include <array>
#include <boost/asio/steady_timer.hpp>
#include <chrono>
#include <memory>
#include <thread>

#include "server/http/protocol/byte_stream.h"
#include "server/http/protocol/connection_list.h"
#include "server/http/protocol/connection_server.h"
#include "server/http/protocol/request_parser.h"

namespace natgrad::server {

// What the connections of one server share. Only the thread that runs `context` changes any of it.
struct HttpShared {
  HttpRoutes routes;
  std::optional<boost::asio::ssl::context> tls;
  // Connections that have no call in progress, and so can be closed to make room.
  ConnectionList without_call;
  // Connections whose call is waiting for more of its body.
  ConnectionList receiving_body;
  // Connections with a call in progress, including those in receiving_body.
  ConnectionList with_call;
  // Connections that are sending a large answer.
  ConnectionList sending_large;
  // The buffer into which all connections read input that they discard.
  std::array<char, size_t{128} << 10U> discarded{};
  // Last, so that it is destroyed first, together with the connections that its handlers still
  // hold.
  boost::asio::io_context context{1};
};

// Serves one client's requests, one after another. Each pending read or write keeps the connection
// alive through a shared_ptr, and has a deadline. Methods run on the thread that all connections
// share, except those marked as running on a call's thread.
class HttpConnection : public std::enable_shared_from_this<HttpConnection> {
 public:
  HttpConnection(HttpShared& shared, OwnedSocket socket, bool from_other_user);

  void Start();

  // Stops waiting for a request. If part of one has arrived, it is answered with the error `cause`.
  void StopReceiving(absl::Status cause);
  void Close();

  // The size of the body that is being sent.
  size_t answer_bytes() const { return answer_.body.size(); }

 private:
  void AwaitRequest();
  void ReceiveHead();
  void Route();
  void StartCall(HttpRequest request);
  void Send(HttpResponse answer);
  void EndAnswer(bool keep_alive);
  void DiscardInput();

  // These run on the call's thread, while the shared thread leaves the parser and the input alone.
  void RunCall(HttpRequest request, std::shared_ptr<HttpConnection> self);
  absl::Status ReceiveBody(bool client_waits, const HttpRequest::TakePiece& take);
  // Returns false if the connection must be reset.
  bool SendStream(const HttpResponse& answer);
  bool SendAndWait(std::string_view first, std::string_view second);
  // Starts a read or write on the shared thread, and returns whether it succeeded.
  bool Await(const std::function<void(const ByteStream::Done&)>& start);

  void ReadMore(size_t max_bytes, const ByteStream::Done& done);
  void SetDeadline(std::chrono::steady_clock::duration time, std::function<void()> on_expiry);
  void SetReceiveDeadline(std::chrono::steady_clock::duration time, const char* cause);
  void ClearDeadline();

  HttpShared& shared_;
  ByteStream stream_;
  const bool from_other_user_;
  boost::asio::steady_timer deadline_;
  ConnectionList::Membership call_membership_{*this};      // In without_call or with_call.
  ConnectionList::Membership transfer_membership_{*this};  // In receiving_body or sending_large.
  boost::beast::flat_buffer input_;
  std::optional<RequestParser> parser_;
  absl::Status why_not_receiving_;
  bool closed_ = false;
  std::thread call_;
  std::string answer_head_;
  HttpResponse answer_;
};

}  // namespace natgrad::server
