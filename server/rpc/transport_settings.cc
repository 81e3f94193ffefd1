#include "server/rpc/transport_settings.h"

#include "absl/synchronization/mutex.h"
#include "server/spec/limits.h"

namespace natgrad::server {
namespace {

// How many idle threads are kept for later calls. With more concurrent calls than this, each extra
// one starts and ends a thread. The number was not tuned.
constexpr int kIdleThreads = 64;
constexpr int kLeastPingIntervalMilliseconds = 5'000;

}  // namespace

void ApplyTransportSettings(grpc::ServerBuilder& builder) {
  // With the bandwidth-delay probe on, gRPC would buffer megabytes of each call before its token
  // has been checked. With it off, a stream can send only 64 KiB until its handler reads.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  // gRPC does not limit the size of a decompressed message, so RawCall decompresses instead.
  builder.AddChannelArgument(GRPC_ARG_ENABLE_PER_MESSAGE_DECOMPRESSION, 0);
  // Workers sit idle through long evaluations, and may ping to keep their connection.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS,
                             kLeastPingIntervalMilliseconds);
  // Nothing reads channelz's counters.
  builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
  // Debian builds Abseil with deadlock detection, which takes a global lock each time gRPC locks a
  // mutex.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  builder.SetMaxReceiveMessageSize(kMaxRequestBytes);
  builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, kIdleThreads);
}

}  // namespace natgrad::server
