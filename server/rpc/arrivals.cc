#include "server/rpc/arrivals.h"

#include <grpc/grpc.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "server/net/listener.h"
#include "server/net/socket_address.h"
#include "server/request/request_limits.h"

namespace natgrad::server {
namespace {

// How often waiting calls are inspected. Loopback delivers a few megabytes in this time, which is
// how far a message can overshoot its limit. The time was not tuned.
constexpr std::chrono::milliseconds kInspectionInterval(5);
// A call is cancelled to make room only after waiting this long, since even one whose message has
// arrived may have to wait for a core. The time was not tuned.
constexpr std::chrono::milliseconds kLeastWaitBeforeEviction(100);

// Returns the caller's address, converted from gRPC's "ipv6:%5B::1%5D:7070" to the form of
// SocketAddress::Text.
std::string PeerOf(const grpc::ServerContextBase& context) {
  std::string peer = context.peer();
  peer.erase(0, peer.find(':') + 1);
  if (!peer.starts_with('%')) return peer;
  // Drops the zone of a link-local address, as in "fe80::1%25eth0".
  if (const size_t zone = peer.find("%25"); zone != std::string::npos) {
    peer.erase(zone, peer.rfind("%5D") - zone);
  }
  return absl::StrReplaceAll(peer, {{"%5B", "["}, {"%5D", "]"}});
}

}  // namespace

struct Arrivals::Connection {
  Connection(int number, RequestMemory& memory) : socket(number), buffered(memory) {}

  // The bytes received that no handler has been given. Apart from messages that are still arriving,
  // these include HTTP/2 framing, headers and refused messages.
  int64_t UndeliveredBytes() const {
    return static_cast<int64_t>(BytesReceivedOn(socket)) - delivered_bytes;
  }

  const int socket;
  int64_t delivered_bytes = 0;
  RequestMemory::Reservation buffered;
};

Arrivals::Wait::Wait(Arrivals& arrivals, grpc::ServerContextBase& context, size_t max_bytes)
    : arrivals_(arrivals), call_(context.c_call()), max_bytes_(max_bytes) {
  const std::string peer = PeerOf(context);
  const std::lock_guard lock(arrivals_.mutex_);
  place_ = arrivals_.waits_.insert(arrivals_.waits_.end(), this);
  const auto found = arrivals_.connections_by_peer_.find(peer);
  // The connection is missing only if it has been closed.
  if (found != arrivals_.connections_by_peer_.end()) {
    connection_ = found->second;
    undelivered_at_start_ = connection_->UndeliveredBytes();
  }
  if (std::exchange(arrivals_.supervisor_sleeps_, false)) arrivals_.has_waits_.notify_one();
}

Arrivals::Wait::~Wait() {
  const std::lock_guard lock(arrivals_.mutex_);
  arrivals_.waits_.erase(place_);
  if (!connection_) return;
  connection_->delivered_bytes += static_cast<int64_t>(arrived_bytes_);
  // This releases the whole connection's reservation. The next inspection renews it for any other
  // waits.
  if (inspected_) connection_->buffered.Release();
}

Arrivals::Arrivals(RequestMemory& memory)
    : memory_(memory), supervisor_(std::bind_front(&Arrivals::Supervise, this)) {}

void Arrivals::NoteConnection(int socket) {
  const std::optional<SocketAddress> address = SocketAddress::OfPeer(socket);
  if (!address) return;
  const std::lock_guard lock(mutex_);
  std::string& peer = peers_by_socket_[socket];
  const auto closed = connections_by_peer_.find(peer);
  if (closed != connections_by_peer_.end() && closed->second->socket == socket) {
    connections_by_peer_.erase(closed);
  }
  peer = address->Text();
  connections_by_peer_[peer] = std::make_shared<Connection>(socket, memory_);
}

void Arrivals::Supervise(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    {
      std::unique_lock lock(mutex_);
      supervisor_sleeps_ = waits_.empty();
      // Any call ends the sleep, even one that is over by now: more are likely to follow.
      has_waits_.wait(lock, stop, [this] { return !supervisor_sleeps_; });
    }
    std::this_thread::sleep_for(kInspectionInterval);
    try {
      for (const auto& [call, cause] : Inspect()) {
        grpc_call_cancel_with_status(call, static_cast<grpc_status_code>(cause.code()),
                                     std::string(cause.message()).c_str(), nullptr);
        grpc_call_unref(call);
      }
    } catch (const std::bad_alloc&) {
      spdlog::error("no memory is left to look at the arriving requests");
    }
  }
}

Arrivals::Cancellations Arrivals::Inspect() {
  const std::lock_guard lock(mutex_);
  Cancellations cancellations;
  const auto cancel = [&cancellations](Wait& wait, const absl::Status& cause) {
    if (std::exchange(wait.cancelled_, true)) return;
    cancellations.emplace_back(wait.call_, cause);
    grpc_call_ref(wait.call_);
  };
  const auto now = std::chrono::steady_clock::now();
  absl::flat_hash_map<Connection*, std::vector<Wait*>> by_connection;
  size_t newer_waits = waits_.size();
  for (Wait* wait : waits_) {
    --newer_waits;
    if (now - wait->start_ > kArrivalTime) {
      cancel(*wait, absl::DeadlineExceededError(absl::StrCat("the request did not arrive within ",
                                                             kArrivalTime.count(), " seconds")));
    } else if (newer_waits >= kMaxArrivingRequests &&
               now - wait->start_ > kLeastWaitBeforeEviction) {
      cancel(*wait, absl::UnavailableError("too many requests are arriving slowly; try again"));
    } else if (wait->connection_ && !wait->cancelled_) {
      by_connection[wait->connection_.get()].push_back(wait);
    }
  }
  for (const auto& [connection, waits] : by_connection) {
    const absl::Status status = CheckBytes(*connection, waits);
    if (status.ok()) continue;
    // All of the connection's waiting calls are cancelled, as there is no telling whose bytes these
    // are.
    for (Wait* wait : waits) cancel(*wait, status);
  }
  return cancellations;
}

absl::Status Arrivals::CheckBytes(Connection& connection, const std::vector<Wait*>& waits) {
  const int64_t undelivered = connection.UndeliveredBytes();
  size_t buffered = 0;
  size_t allowed = 0;
  for (Wait* wait : waits) {
    wait->inspected_ = true;
    // The count falls when a message is delivered that began to arrive before this one.
    wait->undelivered_at_start_ = std::min(wait->undelivered_at_start_, undelivered);
    buffered = std::max(buffered, static_cast<size_t>(undelivered - wait->undelivered_at_start_));
    // A sixteenth is added for HTTP/2 framing, headers and TLS records.
    allowed += wait->max_bytes_ + wait->max_bytes_ / 16;
  }
  if (buffered <= allowed)
    return connection.buffered.Resize(buffered, RequestMemory::Stage::kArriving);
  return absl::ResourceExhaustedError(
      absl::StrCat("request: is over the limit of ", waits.front()->max_bytes_, " bytes"));
}

}  // namespace natgrad::server
