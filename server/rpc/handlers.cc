#include "server/rpc/handlers.h"

#include "base/status_macros.h"
#include "server/access/catch_exceptions.h"
#include "server/access/tallied_call.h"
#include "server/backup/watchdog.h"
#include "server/request/request_limits.h"
#include "server/spec/limits.h"

namespace natgrad::server {
namespace {

// A backup or an export holds a frozen view of the store, so a client that reads nothing for this
// long is cut off.
constexpr std::chrono::seconds kLongestStall(60);

absl::Status SendAnswer(const google::protobuf::Message& answer, const RawService::Send& send) {
  return send(answer) ? absl::OkStatus() : absl::InternalError("the answer cannot be encoded");
}

template <typename Request, typename Response>
RawService::Handler UnaryHandler(Gate& gate, Method method,
                                 absl::StatusOr<Response> (Service::*serve)(Request)) {
  return [&gate, method, serve](RawCall& call, const RawService::Send& send) {
    return TalliedCall(gate, call.authorization(), method, [&](const Caller& caller) {
      std::remove_cvref_t<Request> request;
      NATGRAD_RETURN_IF_ERROR(call.Receive(kMaxRequestBytes, request));
      NATGRAD_RETURN_IF_ERROR(caller.Allows(request));
      NATGRAD_ASSIGN_OR_RETURN(const Response answer,
                               (caller.service().*serve)(std::forward<Request>(request)));
      return SendAnswer(answer, send);
    });
  };
}

absl::Status AnswerFork(Gate& gate, RawCall& call, const RawService::Send& send) {
  return TalliedCall(gate, call.authorization(), Method::kForkSession, [&](const Caller& caller) {
    v1::ForkSessionRequest request;
    NATGRAD_RETURN_IF_ERROR(call.Receive(kMaxRequestBytes, request));
    const StopCheck stop_check = [&] {
      if (call.context().IsCancelled()) return absl::CancelledError("the client left");
      return gate.Confirm(call.authorization(), caller);
    };
    NATGRAD_ASSIGN_OR_RETURN(const v1::ForkSessionResponse answer,
                             caller.service().ForkSession(request, stop_check));
    return SendAnswer(answer, send);
  });
}

absl::Status AnswerCaller(Gate& gate, RawCall& call, const RawService::Send& send) {
  return TalliedCall(gate, call.authorization(), Method::kGetCaller, [&](const Caller& caller) {
    v1::GetCallerRequest request;
    NATGRAD_RETURN_IF_ERROR(call.Receive(kMaxSmallRequestBytes, request));
    return SendAnswer(caller.Describe(), send);
  });
}

absl::Status SendWatch(Gate& gate, RawCall& call, const RawService::Send& send) {
  Caller caller;
  std::unique_ptr<WatchStream> stream;
  NATGRAD_RETURN_IF_ERROR(
      TalliedCall(gate, call.authorization(), Method::kWatchSession, [&](const Caller& granted) {
        caller = granted;
        v1::WatchSessionRequest request;
        NATGRAD_RETURN_IF_ERROR(call.Receive(kMaxSmallRequestBytes, request));
        NATGRAD_ASSIGN_OR_RETURN(stream, caller.service().StreamSession(request));
        return absl::OkStatus();
      }));
  const WatchStream::Receiver receiver{
      .send = send,
      .connected = [&call] { return !call.context().IsCancelled(); },
      .admitted = [&] { return gate.Confirm(call.authorization(), caller); },
  };
  return CatchExceptions([&] { return stream->Run(receiver); });
}

absl::Status SendBackup(Gate& gate, RawCall& call, const RawService::Send& send) {
  return TalliedCall(gate, call.authorization(), Method::kBackup, [&](const Caller& caller) {
    v1::BackupRequest request;
    NATGRAD_RETURN_IF_ERROR(call.Receive(kMaxSmallRequestBytes, request));
    NATGRAD_ASSIGN_OR_RETURN(const auto stream, gate.projects().backups().Open(caller.scope()));
    backup::Watchdog watchdog(kLongestStall, [&call] { call.context().TryCancel(); });
    return stream([&](std::string_view bytes) {
      NATGRAD_RETURN_IF_ERROR(gate.Confirm(call.authorization(), caller));
      v1::BackupResponse piece;
      piece.set_data(bytes.data(), bytes.size());
      if (!send(piece)) return absl::CancelledError("the client left");
      watchdog.NoteProgress();
      return absl::OkStatus();
    });
  });
}

absl::Status SendExport(Gate& gate, RawCall& call, const RawService::Send& send) {
  return TalliedCall(gate, call.authorization(), Method::kExportTrials, [&](const Caller& caller) {
    v1::ExportTrialsRequest request;
    NATGRAD_RETURN_IF_ERROR(call.Receive(kMaxSmallRequestBytes, request));
    NATGRAD_ASSIGN_OR_RETURN(const Exports::Stream stream,
                             gate.projects().OpenExport(*caller.project, request));
    backup::Watchdog watchdog(kLongestStall, [&call] { call.context().TryCancel(); });
    return stream([&](const v1::ExportTrialsResponse& message) {
      NATGRAD_RETURN_IF_ERROR(gate.Confirm(call.authorization(), caller));
      if (!send(message)) return absl::CancelledError("the client left");
      watchdog.NoteProgress();
      return absl::OkStatus();
    });
  });
}

}  // namespace

void AddApiHandlers(Gate& gate, RawService& service) {
  const auto add = [&](Method method, auto serve) {
    service.AddUnary(RuleOf(method).name, UnaryHandler(gate, method, serve));
  };
  add(Method::kCreateSession, &Service::CreateSession);
  add(Method::kGetSession, &Service::GetSession);
  add(Method::kListSessions, &Service::ListSessions);
  add(Method::kUpdateSession, &Service::UpdateSession);
  add(Method::kDeleteSession, &Service::DeleteSession);
  add(Method::kAsk, &Service::Ask);
  add(Method::kTell, &Service::Tell);
  add(Method::kTellAndAsk, &Service::TellAndAsk);
  add(Method::kReportMeasurements, &Service::ReportMeasurements);
  add(Method::kRenewLeases, &Service::RenewLeases);
  add(Method::kReleaseLeases, &Service::ReleaseLeases);
  add(Method::kGetTrial, &Service::GetTrial);
  add(Method::kListTrials, &Service::ListTrials);
  add(Method::kImportTrials, &Service::ImportTrials);
  add(Method::kEnqueueTrials, &Service::EnqueueTrials);
  add(Method::kRetractTrials, &Service::RetractTrials);
  add(Method::kGetDistribution, &Service::GetDistribution);
  add(Method::kGetOverview, &Service::GetOverview);
  add(Method::kGetCurves, &Service::GetCurves);
  add(Method::kGetUncertainty, &Service::GetUncertainty);
  add(Method::kGetFront, &Service::GetFront);
  add(Method::kGetImportance, &Service::GetImportance);
  add(Method::kGetReport, &Service::GetReport);
  add(Method::kAnalyze, &Service::Analyze);
  service.AddUnary("ForkSession", std::bind_front(AnswerFork, std::ref(gate)));
  service.AddUnary("GetCaller", std::bind_front(AnswerCaller, std::ref(gate)));
  service.AddStreaming("WatchSession", std::bind_front(SendWatch, std::ref(gate)));
  service.AddStreaming("ExportTrials", std::bind_front(SendExport, std::ref(gate)));
  service.AddStreaming("Backup", std::bind_front(SendBackup, std::ref(gate)));
}

}  // namespace natgrad::server
