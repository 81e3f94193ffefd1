#include "server/rpc/handlers.h"

namespace natgrad::server {

grpc::Status Handlers::WatchSession(grpc::ServerContext* context,
                                    const v1::WatchSessionRequest* request,
                                    grpc::ServerWriter<v1::WatchSessionResponse>* writer) {
  const absl::StatusOr<std::unique_ptr<WatchStream>> stream = service_.StreamSession(*request);
  if (!stream.ok()) return ToGrpcStatus(stream.status());
  return ToGrpcStatus((*stream)->Run({
      .send = [writer](const v1::WatchSessionResponse& message) { return writer->Write(message); },
      .connected = [context] { return !context->IsCancelled(); },
  }));
}

}  // namespace natgrad::server
