// Opens the gRPC channel to a server, with or without TLS. Not a public header.
#pragma once

#include <grpcpp/channel.h>

#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "client/cpp/options.h"

namespace natgrad::client {

absl::StatusOr<std::shared_ptr<grpc::Channel>> OpenChannel(const std::string& address,
                                                           const std::optional<TlsOptions>& tls);

// The UNAVAILABLE error for a failed first contact, with gRPC's `cause` and advice on what to
// check.
absl::Status NoServerError(const std::string& address, absl::string_view cause, bool with_tls);

}  // namespace natgrad::client
