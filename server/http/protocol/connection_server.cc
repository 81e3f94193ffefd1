#include "server/http/protocol/connection_server.h"

#include <sys/resource.h>

#include <algorithm>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>
#include <thread>

#include "base/status_macros.h"
#include "server/access/catch_exceptions.h"
#include "server/http/protocol/connection.h"
#include "server/spec/limits.h"

namespace natgrad::server {
namespace {

// At shutdown, calls in progress get kAnswerGrace to send their answers, and are checked on every
// kStopPollInterval. Neither time was tuned.
constexpr std::chrono::seconds kAnswerGrace(5);
constexpr std::chrono::milliseconds kStopPollInterval(2);

// Half of the process's descriptors are left to gRPC, the store and the simulators.
size_t MostConnections() {
  rlimit descriptors = {};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  return std::min<size_t>(kMaxHttpConnections, descriptors.rlim_cur / 2);
}

class AsioServer final : public HttpConnectionServer {
 public:
  absl::Status Start(HttpRoutes routes, const std::optional<Tls>& tls) {
    shared_.routes = std::move(routes);
    if (tls) {
      shared_.tls.emplace(boost::asio::ssl::context::tls_server);
      NATGRAD_RETURN_IF_ERROR(tls->Configure(*shared_.tls->native_handle()));
    }
    thread_ = std::jthread([this] { Run(); });
    return absl::OkStatus();
  }

  ~AsioServer() override {
    boost::asio::post(shared_.context, [this] {
      for (HttpConnection* connection : AllConnections()) {
        connection->StopReceiving(absl::UnavailableError("the server is shutting down"));
      }
      StopWhenIdle(std::chrono::steady_clock::now() + kAnswerGrace);
    });
  }

  void Serve(OwnedSocket socket, bool from_other_user) override {
    boost::asio::post(
        shared_.context, [this, socket = std::move(socket), from_other_user]() mutable {
          // The connection that has waited longest makes room, so a health check always gets in.
          if (shared_.with_call.size() + shared_.without_call.size() >= most_connections_) {
            if (shared_.without_call.size() == 0) return;
            shared_.without_call.oldest().Close();
          }
          std::make_shared<HttpConnection>(shared_, std::move(socket), from_other_user)->Start();
        });
  }

 private:
  void Run() {
    const auto keep_running = boost::asio::make_work_guard(shared_.context);
    const auto run = [this] {
      shared_.context.run();
      return absl::OkStatus();
    };
    // An exception ends only the connection whose handler threw it.
    while (!CatchExceptions(run).ok()) {
    }
  }

  std::list<HttpConnection*> AllConnections() const {
    std::list<HttpConnection*> all = shared_.with_call.all();
    all.splice(all.end(), shared_.without_call.all());
    return all;
  }

  void StopWhenIdle(std::chrono::steady_clock::time_point end_of_grace) {
    const std::list<HttpConnection*> left = AllConnections();
    if (left.empty()) return shared_.context.stop();
    if (std::chrono::steady_clock::now() > end_of_grace) {
      for (HttpConnection* connection : left) connection->Close();
    }
    stop_timer_.expires_after(kStopPollInterval);
    stop_timer_.async_wait([this, end_of_grace](const auto&) { StopWhenIdle(end_of_grace); });
  }

  const size_t most_connections_ = MostConnections();
  HttpShared shared_;
  boost::asio::steady_timer stop_timer_{shared_.context};
  std::jthread thread_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<HttpConnectionServer>> HttpConnectionServer::Start(
    HttpRoutes routes, const std::optional<Tls>& tls) {
  auto server = std::make_unique<AsioServer>();
  NATGRAD_RETURN_IF_ERROR(server->Start(std::move(routes), tls));
  return server;
}

}  // namespace natgrad::server
