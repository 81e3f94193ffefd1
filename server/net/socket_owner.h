// Finds out which user is at the other end of a connection within this machine. The kernel answers
// through sock_diag(7), so the other end cannot forge the answer.
//
// Root counts as the process's own user: root can read that user's files and memory in any case.
#pragma once

#include <cstdint>

#include "absl/status/status.h"

namespace natgrad::server {

// Whether the peer of this connected socket is an open socket of this process's user. Returns false
// if that cannot be established.
bool PeerIsOwnUser(int socket);

// Fails where the kernel does not say who owns a socket, as under some emulators and sandboxes.
// PeerIsOwnUser would there refuse everyone.
absl::Status CheckThatOwnersAreKnown(int listening_socket);

// The refusal that other users get. It explains how to share a server.
absl::Status OtherUserError();

// Whether a connection to this port of 127.0.0.1 would reach a socket of another user.
bool AnotherUserListensOn(uint16_t port);

}  // namespace natgrad::server
