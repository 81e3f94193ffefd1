#include "server/server.h"

#include <re2/re2.h>
#include <spdlog/spdlog.h>

#include <thread>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "server/access/catch_exceptions.h"
#include "server/access/exposure.h"
#include "server/access/gate.h"
#include "server/access/interruptible_sleep.h"
#include "server/access/tls.h"
#include "server/access/token_keeper.h"
#include "server/http/http_server.h"
#include "server/rpc/rpc_server.h"
#include "server/service/stall_watch.h"

namespace natgrad::server {
namespace {

// How often the projects are swept and the store's health is rechecked. The time was not tuned: a
// shorter one notices changes sooner, and costs an idle server more.
constexpr std::chrono::seconds kSweepInterval(1);

Clock ClockOf(const Store& store) {
  return {[&store] { return absl::FromChrono(store.Now()); }, SteadyNow};
}

struct Address {
  // An IPv6 host stands in brackets, as in "[::1]:7070".
  static absl::StatusOr<Address> Parse(const std::string& field, const std::string& text) {
    Address address;
    if (RE2::FullMatch(text, R"((\[[^\]]+\]|[^:\[\]]+):(\d{1,5}))", &address.host, &address.port) &&
        address.port <= UINT16_MAX) {
      return address;
    }
    return FieldError(field, absl::StrCat("\"", text, "\" is not HOST:PORT"));
  }

  std::string BareHost() const { return host[0] == '[' ? host.substr(1, host.size() - 2) : host; }
  std::string WithPort(int bound_port) const { return absl::StrCat(host, ":", bound_port); }

  std::string host;
  int port = 0;
};

class RunningServer final : public Server {
 public:
  absl::Status Start(const ServerOptions& options) {
    NATGRAD_ASSIGN_OR_RETURN(listen_, Address::Parse("listen", options.listen));
    NATGRAD_RETURN_IF_ERROR(CheckExposure("--listen", listen_.BareHost(), options.access));
    if (options.http) {
      NATGRAD_ASSIGN_OR_RETURN(http_listen_, Address::Parse("http", *options.http));
      NATGRAD_RETURN_IF_ERROR(CheckExposure("--http", http_listen_.BareHost(), options.access));
    }
    NATGRAD_ASSIGN_OR_RETURN(const std::optional<Tls> tls, Tls::Load(options.access.tls));
    NATGRAD_ASSIGN_OR_RETURN(store_, OpenStore(options.store));
    const Clock clock = ClockOf(*store_);
    stall_watch_ = std::make_unique<StallWatch>(clock, *store_);
    projects_ = std::make_unique<Projects>(*store_, clock, options.limits);
    gate_ = std::make_unique<Gate>(*projects_, options.access.max_request_rate);
    NATGRAD_ASSIGN_OR_RETURN(tokens_, TokenKeeper::Start(options.access, *gate_));
    NATGRAD_ASSIGN_OR_RETURN(rpc_, RpcServer::Start(listen_.BareHost(), listen_.port,
                                                    options.access, tls, *gate_, request_memory_));
    if (options.http) {
      NATGRAD_ASSIGN_OR_RETURN(
          http_, HttpServer::Start(http_listen_.BareHost(), http_listen_.port, options.access, tls,
                                   *gate_, request_memory_));
    }
    spdlog::info("gRPC is on {}", address());
    if (http_)
      spdlog::info("HTTP is on {}://{}", tls ? "https" : "http",
                   http_listen_.WithPort(http_->port()));
    sweeper_ = std::jthread([this](const std::stop_token& stop) {
      while (SleepUnlessStopped(kSweepInterval, stop)) {
        CatchExceptions([this] {
          store_->Recheck();
          projects_->Sweep();
          rpc_->RefreshHealth();
          return absl::OkStatus();
        }).IgnoreError();
      }
    });
    return absl::OkStatus();
  }

  ~RunningServer() override {
    sweeper_.request_stop();
    if (projects_) projects_->EndStreams();
  }

  void BeginDrain() override {
    spdlog::info("draining");
    projects_->BeginDrain();
    rpc_->RefreshHealth();
  }

  std::string address() const override { return listen_.WithPort(rpc_->port()); }

  std::optional<std::string> http_address() const override {
    return http_ ? std::optional(http_listen_.WithPort(http_->port())) : std::nullopt;
  }

  bool WasPolledWithin(std::chrono::seconds period) const override {
    const auto poll = http_ ? http_->last_poll() : std::nullopt;
    return poll && std::chrono::steady_clock::now() - *poll < period;
  }

 private:
  Address listen_;
  Address http_listen_;
  // Each member uses those above it, and so must be destroyed before them.
  std::unique_ptr<Store> store_;
  std::unique_ptr<StallWatch> stall_watch_;
  std::unique_ptr<Projects> projects_;
  std::unique_ptr<Gate> gate_;
  std::unique_ptr<TokenKeeper> tokens_;
  RequestMemory request_memory_;
  std::unique_ptr<RpcServer> rpc_;
  std::unique_ptr<HttpServer> http_;
  std::jthread sweeper_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const ServerOptions& options) {
  auto server = std::make_unique<RunningServer>();
  NATGRAD_RETURN_IF_ERROR(server->Start(options));
  return server;
}

}  // namespace natgrad::server
