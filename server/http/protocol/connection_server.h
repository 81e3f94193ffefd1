// The interface of this folder, which implements HTTP/1.1 with Boost.Asio for the sockets and
// Boost.Beast for the parser. Boost's headers are slow to compile, so no file outside the folder
// includes them.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "server/access/tls.h"
#include "server/http/message.h"
#include "server/net/owned_socket.h"

namespace natgrad::server {

struct HttpRoutes {
  // Answers a request or returns nullopt. It runs on the thread that all connections share, so it
  // must neither block nor read the body.
  std::function<std::optional<HttpResponse>(const HttpRequest&)> answer_at_once;
  // Gets the requests that the function above leaves unanswered, each on a thread of its own.
  std::function<HttpResponse(const HttpRequest&)> answer_on_thread;
};

// Serves the connections that it is handed. One thread waits for all of them, so a slow client
// takes no thread, and the limits of docs/reference/http.md bound what else it takes.
class HttpConnectionServer {
 public:
  static absl::StatusOr<std::unique_ptr<HttpConnectionServer>> Start(HttpRoutes routes,
                                                                     const std::optional<Tls>& tls);

  // Gives the calls in progress a few seconds to send their answers.
  virtual ~HttpConnectionServer() = default;

  // Takes over a new connection. May be called from any thread.
  virtual void Serve(OwnedSocket socket, bool from_other_user) = 0;
};

}  // namespace natgrad::server
