#include "server/rpc/transport_settings.h"

#include "absl/synchronization/mutex.h"
#include "server/spec/limits.h"

namespace natgrad::server {
namespace {

// Threads that stay for the next call. Past this many, each call would start and end one.
constexpr int kIdleThreads = 64;
constexpr int kLeastPingIntervalMilliseconds = 5'000;

}  // namespace

void ApplyTransportSettings(grpc::ServerBuilder& builder) {
  // With this probe gRPC would buffer megabytes of each call before its token has been checked.
  // Without it, a stream may send 64 KiB until its handler reads.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  // gRPC puts no limit on what a message grows to. RawCall decompresses instead.
  builder.AddChannelArgument(GRPC_ARG_ENABLE_PER_MESSAGE_DECOMPRESSION, 0);
  // Workers sit idle through long evaluations, and may ping to keep their connection.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS,
                             kLeastPingIntervalMilliseconds);
  // Nothing reads these counters.
  builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
  // Debian builds Abseil with this debugging aid, which takes a global lock at each of gRPC's.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  builder.SetMaxReceiveMessageSize(kMaxRequestBytes);
  builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, kIdleThreads);
}

}  // namespace natgrad::server
