// `natgrad serve` runs the server until a signal stops it.
#include <pthread.h>
#include <sys/resource.h>

#include <csignal>
#include <cstdlib>
#include <iostream>

#include "base/field_error.h"
#include "base/status_macros.h"
#include "cli/command.h"
#include "cli/embedded.h"
#include "cli/shared_flags.h"
#include "cli/signals.h"
#include "client/cpp/json_writer.h"
#include "server/log/log.h"

namespace natgrad::cli {
namespace {

struct ServeArguments {
  ListenArguments listen;
  std::optional<std::string> http;
  std::optional<std::string> data;
  std::optional<std::string> postgres;
  std::optional<int> postgres_connections;
  bool in_memory = false;
  bool json = false;
  std::optional<int64_t> max_sessions;
  std::optional<int64_t> max_running_trials;
  std::optional<int64_t> max_optimizer_bytes;
  std::string drain_delay = "0s";
  std::string log_format = "text";
  std::string log_level = "info";
};

constexpr char kDefaultHttp[] = "127.0.0.1:7071";

server::ProjectLimits LimitsOf(const ServeArguments& given) {
  const server::ProjectLimits usual;
  return {.sessions = given.max_sessions.value_or(usual.sessions),
          .running_trials = given.max_running_trials.value_or(usual.running_trials),
          .optimizer_bytes = given.max_optimizer_bytes.value_or(usual.optimizer_bytes)};
}

// Each connection takes a descriptor, and the usual soft limit is 1,024.
void AllowAllDescriptors() {
  rlimit limit = {};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

// Each call has a thread, and a cluster's `ulimit -v` counts a thread's whole stack, which is 8 MiB
// by default.
void UseSmallStacks() {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, size_t{2} << 20U);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
}

void Announce(const std::string& address, const std::optional<std::string>& dashboard, bool json) {
  if (json) {
    client::JsonWriter writer;
    writer.StartObject().Key("address").String(address).Key("dashboard");
    if (dashboard) {
      writer.String(*dashboard);
    } else {
      writer.Null();
    }
    std::cout << writer.EndObject().Text() << '\n';
  } else {
    std::cout << "natgrad is serving on " << address << '\n';
    if (dashboard) std::cout << "the dashboard is at " << *dashboard << '\n';
  }
  std::cout.flush();
}

absl::Status Serve(const ServeArguments& arguments) {
  server::ServerOptions options{.listen = arguments.listen.address.value_or(kDefaultAddress)};
  options.access = arguments.listen.access;
  if (arguments.http != "off") options.http = arguments.http.value_or(kDefaultHttp);
  options.store.postgres = arguments.postgres;
  const char* url = std::getenv("NATGRAD_POSTGRES");
  if (!arguments.in_memory && !arguments.postgres) {
    if (!arguments.data && url != nullptr && *url != '\0') {
      options.store.postgres = url;
    } else {
      options.store.data = arguments.data.value_or(kDefaultData);
    }
  }
  if (arguments.postgres_connections)
    options.store.postgres_connections = *arguments.postgres_connections;

  options.limits = LimitsOf(arguments);
  absl::Duration drain_delay;
  if (!absl::ParseDuration(arguments.drain_delay, &drain_delay) ||
      drain_delay < absl::ZeroDuration()) {
    return FieldError("--drain-delay", "must be a time such as 5s");
  }
  server::StartLog(
      arguments.log_format == "json" ? server::LogFormat::kJson : server::LogFormat::kText,
      arguments.log_level);

  AllowAllDescriptors();
  UseSmallStacks();
  // With this signal ignored, reaching `ulimit -f` is a write error like a full disk, and no crash.
  std::signal(SIGXFSZ, SIG_IGN);
  const worker::Stop stop = CatchWorkerSignals();
  NATGRAD_ASSIGN_OR_RETURN(const auto server, StartServer(options, Logging::kAsSet));
  Announce(server->address(), DashboardUrl(*server, !options.access.tls.cert.empty()),
           arguments.json);
  stop.drain.Wait();
  server->BeginDrain();
  stop.abort.Wait(drain_delay);
  return absl::OkStatus();
}

void AddStoreFlags(Command& command, ServeArguments& arguments) {
  command.Add("--data", &arguments.data, "Where the sessions are stored [./natgrad-data]",
              {.value_name = "DIR"});
  command.Add("--postgres", &arguments.postgres,
              "Or in this database, which replicas may share [NATGRAD_POSTGRES]",
              {.value_name = "URL", .excludes = {"--data"}, .secret = true});
  command.Add("--postgres-connections", &arguments.postgres_connections, "The most to open [24]",
              {.value_name = "N"});
  command.Add("--in-memory", &arguments.in_memory, "Store nothing: all is lost at exit",
              {.excludes = {"--data", "--postgres"}});
}

void AddProtectionFlags(Command& command, server::AccessOptions& access) {
  // An unset variable in a script must not turn TLS off.
  const FlagRules file{.value_name = "FILE", .refuses_empty = true};
  command.Add("--tls-cert", &access.tls.cert, "Serve gRPC and HTTP over TLS, with this PEM chain",
              file);
  command.Add("--tls-key", &access.tls.key, "Its key", file);
  command.Add("--tls-client-ca", &access.tls.client_ca,
              "Demand a client certificate from this authority", file);
  command.Add("--http-host", &access.http_hosts,
              "Another name under which HTTP is reached, as behind a proxy; may be repeated",
              {.value_name = "NAME[:PORT]", .comma_separated = true});
  command.Add("--max-request-rate", &access.max_request_rate,
              "Calls a second in each project; 0 is any number [200000]",
              {.value_name = "N", .range = std::pair(0, 1'000'000'000)});
}

void AddProjectLimitFlags(Command& command, ServeArguments& arguments) {
  const std::string group = "Limits of each project";
  const std::pair<int64_t, int64_t> positive(1, INT64_MAX);
  command.Add("--max-sessions", &arguments.max_sessions, "[100000]",
              {.value_name = "N", .group = group, .range = positive});
  command.Add("--max-running-trials", &arguments.max_running_trials, "[1000000]",
              {.value_name = "N", .group = group, .range = positive});
  command.Add("--max-optimizer-memory", &arguments.max_optimizer_bytes, "[4GiB]",
              {.value_name = "SIZE", .group = group, .range = positive, .is_size = true});
}

}  // namespace

Command ServeCommand() {
  const auto arguments = std::make_shared<ServeArguments>();
  Command command{
      .name = "serve",
      .summary = "Serve sessions until SIGINT or SIGTERM",
      .examples = {"natgrad serve",
                   "natgrad serve --listen 0.0.0.0:7070 --token-file tokens --make-token"},
      .run = [arguments] { return Serve(*arguments); }};
  AddListenFlags(command, arguments->listen,
                 "The gRPC address; port 0 takes a free one [127.0.0.1:7070]");
  command.Add("--http", &arguments->http,
              "The dashboard's and the JSON API's address [127.0.0.1:7071]",
              {.value_name = "HOST:PORT|off"});
  AddStoreFlags(command, *arguments);
  AddJsonFlag(command, arguments->json);
  AddProtectionFlags(command, arguments->listen.access);
  AddProjectLimitFlags(command, *arguments);
  command.Add("--drain-delay", &arguments->drain_delay,
              "After SIGTERM, serve this long while not ready [0s]", {.value_name = "TIME"});
  command.Add("--log-format", &arguments->log_format, "[text]", {.choices = {"text", "json"}});
  command.Add("--log-level", &arguments->log_level, "[info]",
              {.choices = {"debug", "info", "warning", "error"}});
  return command;
}

}  // namespace natgrad::cli
