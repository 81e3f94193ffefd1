#include "server/rpc/handlers.h"

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/status_macros.h"
#include "server/session/limits.h"

namespace natgrad::server {
namespace {

// Also gathers a fast session's changes into few messages.
constexpr absl::Duration kWatchInterval = absl::Milliseconds(100);

}  // namespace

grpc::Status Handlers::WatchSession(grpc::ServerContext* context,
                                    const v1::WatchSessionRequest* request,
                                    grpc::ServerWriter<v1::WatchSessionResponse>* writer) {
  const absl::Status status =
      ++watchers_ <= kMaxWatchers
          ? Stream(*context, *request, *writer)
          : absl::ResourceExhaustedError(
                absl::StrCat("the server is at its limit of ", kMaxWatchers, " watchers"));
  --watchers_;
  return ToGrpcStatus(status);
}

absl::Status Handlers::Stream(const grpc::ServerContext& context,
                              const v1::WatchSessionRequest& request,
                              grpc::ServerWriter<v1::WatchSessionResponse>& writer) {
  NATGRAD_ASSIGN_OR_RETURN(Watch watch, service_.WatchSession(request));
  while (!ending_) {
    NATGRAD_ASSIGN_OR_RETURN(const std::optional<v1::WatchSessionResponse> message, watch.Next());
    if (context.IsCancelled() || (message && !writer.Write(*message))) {
      return absl::CancelledError("the watcher left");
    }
    if (watch.ended()) return absl::OkStatus();
    if (watch.caught_up()) absl::SleepFor(kWatchInterval);
  }
  return absl::UnavailableError("the server is shutting down");
}

}  // namespace natgrad::server
