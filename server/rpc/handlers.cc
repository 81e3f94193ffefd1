#include "server/rpc/handlers.h"

namespace natgrad::server {

std::string_view AuthorizationOf(const grpc::ServerContext& context) {
  const auto found = context.client_metadata().find("authorization");
  if (found == context.client_metadata().end()) return {};
  return {found->second.data(), found->second.size()};
}

grpc::Status Handlers::WatchSession(grpc::ServerContext* context,
                                    const v1::WatchSessionRequest* request,
                                    grpc::ServerWriter<v1::WatchSessionResponse>* writer) {
  const std::string_view authorization = AuthorizationOf(*context);
  Pass pass;
  std::unique_ptr<WatchStream> stream;
  const absl::Status opened =
      TalliedCall(gate_, authorization, Method::kWatchSession, [&](const Pass& granted) {
        pass = granted;
        NATGRAD_ASSIGN_OR_RETURN(stream, pass.service().StreamSession(*request));
        return absl::OkStatus();
      });
  if (!opened.ok()) return ToGrpcStatus(opened);
  return ToGrpcStatus(stream->Run({
      .send = [writer](const v1::WatchSessionResponse& message) { return writer->Write(message); },
      .connected = [context] { return !context->IsCancelled(); },
      .admitted = [&] { return gate_.Confirm(authorization, pass); },
  }));
}

}  // namespace natgrad::server
