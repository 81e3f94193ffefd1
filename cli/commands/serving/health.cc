// `natgrad health` asks a server's standard gRPC health service whether it is serving.
#include <grpc/health/v1/health.grpc.pb.h>

#include <chrono>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "cli/command.h"
#include "cli/server_connection.h"
#include "cli/shared_flags.h"
#include "cli/text/session_text.h"
#include "cli/text/terminal.h"
#include "client/cpp/channel.h"

namespace natgrad::cli {
namespace {

struct HealthArguments {
  ServerArguments server;
  bool json = false;
};

absl::Status Health(const HealthArguments& arguments) {
  namespace health = grpc::health::v1;
  const Endpoint server = RemoteEndpoint(arguments.server);
  NATGRAD_ASSIGN_OR_RETURN(const auto channel, client::OpenChannel(server.address, server.tls));
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + std::chrono::seconds(5));
  health::HealthCheckResponse response;
  const grpc::Status status = health::Health::NewStub(channel)->Check(&context, {}, &response);
  if (!status.ok())
    return client::NoServerError(server.address, status.error_message(), server.tls.has_value());
  if (response.status() != health::HealthCheckResponse::SERVING) {
    return absl::InternalError(absl::StrCat("the server at ", server.address, " is not serving"));
  }
  PrintRecord(arguments.json ? Json(response) : "serving");
  return absl::OkStatus();
}

}  // namespace

Command HealthCommand() {
  const auto arguments = std::make_shared<HealthArguments>();
  Command command{.name = "health",
                  .summary = "Exit with 0 if a server is serving",
                  .examples = {"natgrad health --server 127.0.0.1:7070"},
                  .run = [arguments] { return Health(*arguments); }};
  AddServerFlags(command, arguments->server);
  AddJsonFlag(command, arguments->json);
  return command;
}

}  // namespace natgrad::cli
