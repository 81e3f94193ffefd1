#include "server/net/socket_owner.h"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <unistd.h>

#include <optional>

#include "server/net/owned_socket.h"
#include "server/net/socket_address.h"

namespace natgrad::server {
namespace {

// The TCP socket that is bound to `own_end` and connected to `far_end`. If there is none, the
// kernel gives the socket that listens on `own_end`, whose far port is 0.
std::optional<inet_diag_msg> FindSocket(const SocketAddress& own_end,
                                        const SocketAddress& far_end) {
  struct {
    nlmsghdr header;
    inet_diag_req_v2 request;
  } question = {};
  question.header.nlmsg_len = sizeof question;
  question.header.nlmsg_type = SOCK_DIAG_BY_FAMILY;
  question.header.nlmsg_flags = NLM_F_REQUEST;
  question.request.sdiag_family = own_end.family();
  question.request.sdiag_protocol = IPPROTO_TCP;
  inet_diag_sockid& id = question.request.id;
  id.idiag_sport = htons(own_end.port());
  id.idiag_dport = htons(far_end.port());
  own_end.host_bytes().copy(reinterpret_cast<char*>(id.idiag_src), sizeof id.idiag_src);
  far_end.host_bytes().copy(reinterpret_cast<char*>(id.idiag_dst), sizeof id.idiag_dst);
  id.idiag_cookie[0] = id.idiag_cookie[1] = INET_DIAG_NOCOOKIE;

  struct {
    nlmsghdr header;
    inet_diag_msg socket;
  } answer = {};
  const OwnedSocket kernel(socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
  // The kernel has queued its answer by the time that `send` returns.
  if (!kernel.valid() || send(kernel.get(), &question, sizeof question, 0) < 0 ||
      recv(kernel.get(), &answer, sizeof answer, MSG_DONTWAIT) != sizeof answer ||
      answer.header.nlmsg_type != SOCK_DIAG_BY_FAMILY) {
    return std::nullopt;
  }
  return answer.socket;
}

bool BelongsToOwnUser(const inet_diag_msg& socket) {
  return socket.idiag_uid == geteuid() || socket.idiag_uid == 0;
}

}  // namespace

bool PeerIsOwnUser(int socket) {
  const std::optional<SocketAddress> client = SocketAddress::OfPeer(socket);
  const std::optional<SocketAddress> server = SocketAddress::OfOwnEnd(socket);
  const std::optional<inet_diag_msg> peer =
      client && server ? FindSocket(*client, *server) : std::nullopt;
  // A socket that its process has closed has no inode, and may show root as its user.
  return peer && peer->idiag_inode != 0 && peer->id.idiag_dport != 0 && BelongsToOwnUser(*peer);
}

absl::Status CheckThatOwnersAreKnown(int listening_socket) {
  if (const std::optional<SocketAddress> own_end = SocketAddress::OfOwnEnd(listening_socket)) {
    SocketAddress any_client = *own_end;
    any_client.set_port(0);
    if (FindSocket(*own_end, any_client)) return absl::OkStatus();
  }
  return absl::FailedPreconditionError(
      "this system does not say which user a connection comes from (it has no sock_diag), so a "
      "server without tokens would refuse you too; start it with --token-file FILE --make-token");
}

absl::Status OtherUserError() {
  return absl::PermissionDeniedError(
      "this server has no tokens, so it admits only the user who started it; to share it, start "
      "it with --token-file FILE --make-token, and have its callers set NATGRAD_TOKEN");
}

bool AnotherUserListensOn(uint16_t port) {
  SocketAddress loopback = {.four = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}}};
  const SocketAddress any_client = loopback;
  loopback.set_port(port);
  const std::optional<inet_diag_msg> listener = FindSocket(loopback, any_client);
  return listener && !BelongsToOwnUser(*listener);
}

}  // namespace natgrad::server
