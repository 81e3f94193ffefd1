#include <grpc/health/v1/health.grpc.pb.h>

#include <chrono>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "cli/commands.h"
#include "cli/service.h"
#include "cli/text/terminal.h"
#include "client/cpp/channel.h"

namespace natgrad::cli {

absl::Status Health(const Arguments& arguments) {
  namespace health = grpc::health::v1;
  const Endpoint server = RemoteEndpoint(arguments);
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
  PrintRecord(arguments.json ? R"({"status":"SERVING"})" : "serving");
  return absl::OkStatus();
}

}  // namespace natgrad::cli
