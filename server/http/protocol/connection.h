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
  // Those that have no call in progress, and so can be closed to make room.
  ConnectionList without_call;
  // Those whose call waits for more of its body.
  ConnectionList receiving_body;
  // Those with a call in progress, also the ones above.
  ConnectionList with_call;
  // Those that send a large answer.
  ConnectionList sending_large;
  // Where the bytes go that nobody reads.
  std::array<char, size_t{128} << 10U> discarded{};
  // It ends first, with the connections that its handlers still hold.
  boost::asio::io_context context{1};
};

// One client's requests, one after another. Whatever it waits for holds it alive, and each wait has
// a deadline. Its methods run on the shared thread, but for those that a call's thread uses.
class HttpConnection : public std::enable_shared_from_this<HttpConnection> {
 public:
  HttpConnection(HttpShared& shared, OwnedSocket socket, bool from_other_user);

  void Start();

  // Ends the wait for a request, which is answered with `cause` if any of it has come.
  void StopReceiving(absl::Status cause);
  void Close();

  // Of the answer that is being sent.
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
  void SendStream(const HttpResponse& answer);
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
  ConnectionList::Place place_{*this};           // In without_call or with_call.
  ConnectionList::Place transfer_place_{*this};  // In receiving_body or sending_large.
  boost::beast::flat_buffer input_;
  std::optional<RequestParser> parser_;
  absl::Status why_not_receiving_;
  bool closed_ = false;
  std::thread call_;
  std::string answer_head_;
  HttpResponse answer_;
};

}  // namespace natgrad::server
