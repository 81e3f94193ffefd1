#include <pthread.h>
#include <sys/resource.h>

#include <csignal>
#include <cstdlib>
#include <iostream>

#include "base/field_error.h"
#include "base/status_macros.h"
#include "cli/commands.h"
#include "cli/embedded.h"
#include "cli/signals.h"
#include "client/cpp/text.h"
#include "server/log/log.h"

namespace natgrad::cli {
namespace {

server::ProjectLimits LimitsOf(const OperationArguments& given) {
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
    std::cout << R"({"address":)" << client::JsonString(address) << R"(,"dashboard":)"
              << (dashboard ? client::JsonString(*dashboard) : "null") << "}\n";
  } else {
    std::cout << "natgrad is serving on " << address << '\n';
    if (dashboard) std::cout << "the dashboard is at " << *dashboard << '\n';
  }
  std::cout.flush();
}

}  // namespace

absl::Status Serve(const Arguments& arguments) {
  server::ServerOptions options{.listen = arguments.listen.value_or(kDefaultAddress)};
  options.access = arguments.access;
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

  const OperationArguments& operation = arguments.operation;
  options.limits = LimitsOf(operation);
  absl::Duration drain_delay;
  if (!absl::ParseDuration(operation.drain_delay, &drain_delay) ||
      drain_delay < absl::ZeroDuration()) {
    return FieldError("--drain-delay", "must be a time such as 5s");
  }
  server::StartLog(
      operation.log_format == "json" ? server::LogFormat::kJson : server::LogFormat::kText,
      operation.log_level);

  AllowAllDescriptors();
  UseSmallStacks();
  // A limit on the size of files is then a full disk, and no sudden death.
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

}  // namespace natgrad::cli
