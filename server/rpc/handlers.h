#pragma once

#include "base/status_macros.h"
#include "natgrad/v1/service.grpc.pb.h"
#include "server/access/tallied_call.h"
#include "server/rpc/status.h"

namespace natgrad::server {

// Empty if the call has none.
std::string_view AuthorizationOf(const grpc::ServerContext& context);

// Each call has a thread of its own, so it may wait for its session or for the disk.
class Handlers final : public v1::NatgradService::Service {
 public:
  explicit Handlers(Gate& gate) : gate_(gate) {}

  grpc::Status WatchSession(grpc::ServerContext* context, const v1::WatchSessionRequest* request,
                            grpc::ServerWriter<v1::WatchSessionResponse>* writer) override;
  grpc::Status Backup(grpc::ServerContext* context, const v1::BackupRequest* request,
                      grpc::ServerWriter<v1::BackupResponse>* writer) override;

// NOLINTBEGIN(bugprone-macro-parentheses): a type cannot stand in parentheses.
#define NATGRAD_UNARY(Name, Response)                                                             \
  grpc::Status Name(grpc::ServerContext* context, const v1::Name##Request* request,               \
                    Response* response) override {                                                \
    return Serve(*context, server::Method::k##Name, &server::Service::Name, *request, *response); \
  }
  // NOLINTEND(bugprone-macro-parentheses)

  NATGRAD_UNARY(CreateSession, v1::Session)
  NATGRAD_UNARY(GetSession, v1::Session)
  NATGRAD_UNARY(ListSessions, v1::ListSessionsResponse)
  NATGRAD_UNARY(UpdateSession, v1::Session)
  NATGRAD_UNARY(DeleteSession, google::protobuf::Empty)
  NATGRAD_UNARY(Ask, v1::AskResponse)
  NATGRAD_UNARY(Tell, v1::TellResponse)
  NATGRAD_UNARY(TellAndAsk, v1::TellAndAskResponse)
  NATGRAD_UNARY(RenewLeases, v1::RenewLeasesResponse)
  NATGRAD_UNARY(ReleaseLeases, v1::ReleaseLeasesResponse)
  NATGRAD_UNARY(GetTrial, v1::Trial)
  NATGRAD_UNARY(ListTrials, v1::ListTrialsResponse)
  NATGRAD_UNARY(ImportTrials, v1::ImportTrialsResponse)
  NATGRAD_UNARY(GetDistribution, v1::Distribution)
  NATGRAD_UNARY(GetOverview, v1::Overview)
  NATGRAD_UNARY(GetReport, v1::Report)
  NATGRAD_UNARY(Analyze, v1::AnalyzeResponse)
#undef NATGRAD_UNARY

 private:
  template <typename Request, typename Response>
  grpc::Status Serve(const grpc::ServerContext& context, Method method,
                     absl::StatusOr<Response> (server::Service::*serve)(const Request&),
                     const Request& request, Response& response) {
    return ToGrpcStatus(TalliedCall(gate_, AuthorizationOf(context), method, [&](const Pass& pass) {
      NATGRAD_RETURN_IF_ERROR(pass.Allows(request));
      NATGRAD_ASSIGN_OR_RETURN(response, (pass.service().*serve)(request));
      return absl::OkStatus();
    }));
  }

  Gate& gate_;
};

}  // namespace natgrad::server
