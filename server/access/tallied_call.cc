#include "server/access/tallied_call.h"

#include <spdlog/spdlog.h>

#include "server/access/catch_exceptions.h"
#include "server/log/log.h"

namespace natgrad::server {
namespace {

// Logs the server's own faults as errors, and all other calls at the debug level. A client's
// mistake does not concern the operator, and the store already logs an outage once.
void LogCall(const absl::StatusOr<Caller>& caller, Method method, const absl::Status& status,
             std::chrono::nanoseconds duration) {
  const bool our_fault = absl::IsInternal(status) || absl::IsDataLoss(status);
  const spdlog::level::level_enum level = our_fault ? spdlog::level::err : spdlog::level::debug;
  if (!spdlog::should_log(level)) return;
  const std::string code = absl::StatusCodeToString(status.code());
  const std::string microseconds = std::to_string(duration.count() / 1'000);
  const LogField project_field("project",
                               caller.ok() ? std::string_view(caller->project->name) : "");
  const LogField method_field("method", std::string_view(RuleOf(method).name));
  const LogField code_field("code", code);
  const LogField time_field("microseconds", microseconds);
  spdlog::log(level, "{}", status.ok() ? "answered a call" : std::string(status.message()));
}

}  // namespace

absl::Status TalliedCall(Gate& gate, std::string_view authorization, Method method,
                         absl::FunctionRef<absl::Status(const Caller&)> serve) {
  const auto start = std::chrono::steady_clock::now();
  const absl::StatusOr<Caller> caller = gate.Admit(authorization, method);
  absl::Status status =
      caller.ok() ? CatchExceptions([&] { return serve(*caller); }) : caller.status();
  const std::chrono::nanoseconds duration = std::chrono::steady_clock::now() - start;
  CallTally& tally = caller.ok() ? caller->project->calls : gate.projects().refused_calls();
  tally.at(static_cast<size_t>(method)).Add(status.code(), duration);
  LogCall(caller, method, status, duration);
  return status;
}

}  // namespace natgrad::server
