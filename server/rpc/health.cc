#include "server/rpc/health.h"

#include <thread>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "grpc/health/v1/health.pb.h"
#include "natgrad/v1/service.grpc.pb.h"
#include "server/request/request_limits.h"

namespace natgrad::server {
namespace {

using grpc::health::v1::HealthCheckRequest;
using grpc::health::v1::HealthCheckResponse;

// Each watcher takes a thread, which polls the health at this interval. Neither number was tuned.
constexpr int kMaxHealthWatchers = 100;
constexpr std::chrono::milliseconds kHealthWatchInterval(100);

absl::StatusOr<bool> AsksForThisService(RawCall& call) {
  HealthCheckRequest request;
  NATGRAD_RETURN_IF_ERROR(call.Receive(kMaxSmallRequestBytes, request));
  return request.service().empty() || request.service() == v1::NatgradService::service_full_name();
}

HealthCheckResponse HealthAnswer(bool is_known, bool is_serving) {
  HealthCheckResponse answer;
  answer.set_status(is_serving ? HealthCheckResponse::SERVING : HealthCheckResponse::NOT_SERVING);
  if (!is_known) answer.set_status(HealthCheckResponse::SERVICE_UNKNOWN);
  return answer;
}

}  // namespace

void Health::AddHandlers(RawService& service) {
  service.AddUnary("Check", std::bind_front(&Health::Check, this));
  service.AddStreaming("Watch", std::bind_front(&Health::Watch, this));
}

absl::Status Health::Check(RawCall& call, const RawService::Send& send) const {
  NATGRAD_ASSIGN_OR_RETURN(const bool is_known, AsksForThisService(call));
  if (!is_known) return absl::NotFoundError("service: is not served here");
  send(HealthAnswer(is_known, IsServing()));
  return absl::OkStatus();
}

absl::Status Health::Watch(RawCall& call, const RawService::Send& send) {
  NATGRAD_ASSIGN_OR_RETURN(const bool is_known, AsksForThisService(call));
  const absl::Cleanup leave = [this] { --watchers_; };
  if (++watchers_ > kMaxHealthWatchers) {
    return absl::ResourceExhaustedError(
        absl::StrCat("the server is at its limit of ", kMaxHealthWatchers, " health watchers"));
  }
  for (int sent = HealthCheckResponse::UNKNOWN; !call.context().IsCancelled();) {
    const bool is_last = ended_;
    const HealthCheckResponse answer = HealthAnswer(is_known, IsServing());
    if (std::exchange(sent, answer.status()) != answer.status() && !send(answer)) break;
    if (is_last) return absl::UnavailableError("the server is shutting down");
    std::this_thread::sleep_for(kHealthWatchInterval);
  }
  return absl::CancelledError("the watcher left");
}

}  // namespace natgrad::server
