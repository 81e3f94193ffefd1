#pragma once

#include "natgrad/v1/service.grpc.pb.h"
#include "server/rpc/status.h"
#include "server/session/service.h"

namespace natgrad::server {

// Each call has a thread of its own, so it may wait for its session or for the disk.
class Handlers final : public v1::NatgradService::Service {
 public:
  explicit Handlers(server::Service& service) : service_(service) {}

  grpc::Status WatchSession(grpc::ServerContext* context, const v1::WatchSessionRequest* request,
                            grpc::ServerWriter<v1::WatchSessionResponse>* writer) override;

// NOLINTBEGIN(bugprone-macro-parentheses): a type cannot stand in parentheses.
#define NATGRAD_UNARY(Method, Response)                                         \
  grpc::Status Method(grpc::ServerContext*, const v1::Method##Request* request, \
                      Response* response) override {                            \
    return Reply(service_.Method(*request), *response);                         \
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
  NATGRAD_UNARY(Analyze, v1::AnalyzeResponse)
#undef NATGRAD_UNARY

 private:
  template <typename Response>
  static grpc::Status Reply(absl::StatusOr<Response> answer, Response& response) {
    if (!answer.ok()) return ToGrpcStatus(answer.status());
    response = *std::move(answer);
    return grpc::Status::OK;
  }

  server::Service& service_;
};

}  // namespace natgrad::server
