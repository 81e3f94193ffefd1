#include <grpc/health/v1/health.grpc.pb.h>

#include <chrono>

#include "absl/strings/str_cat.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "client/cpp/connection.h"

namespace natgrad::cli {

absl::Status Health(const Arguments& arguments) {
  namespace health = grpc::health::v1;
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + std::chrono::seconds(5));
  health::HealthCheckResponse response;
  const grpc::Status status = health::Health::NewStub(client::OpenChannel(arguments.server))
                                  ->Check(&context, {}, &response);
  if (!status.ok()) return client::NoServerError(arguments.server, status.error_message());
  if (response.status() != health::HealthCheckResponse::SERVING) {
    return absl::InternalError(absl::StrCat("the server at ", arguments.server, " is not serving"));
  }
  PrintRecord(arguments.json ? R"({"status":"SERVING"})" : "serving");
  return absl::OkStatus();
}

}  // namespace natgrad::cli
