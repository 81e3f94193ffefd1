#include "server/service/service.h"

#include <spdlog/spdlog.h>

#include "absl/cleanup/cleanup.h"
#include "absl/random/random.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "server/analysis/analyze.h"
#include "server/dashboard/report_page.h"
#include "server/log/log.h"
#include "server/query/curves/curves_view.h"
#include "server/query/listing/session_list.h"
#include "server/query/listing/trial_list.h"
#include "server/query/overview.h"
#include "server/query/report_contents.h"
#include "server/query/report_importances.h"
#include "server/query/session_view.h"
#include "server/query/uncertainty_view.h"
#include "server/records/history.h"
#include "server/spec/limits.h"
#include "server/spec/proto_time.h"
#include "server/spec/spec.h"

namespace natgrad::server {
namespace {

// A report starts no more importances after this time, so that it arrives within the minute that
// proxies commonly allow. The length was not tuned.
constexpr absl::Duration kTimeForReportedImportances = absl::Seconds(20);

// Ask and Tell are the two halves of TellAndAsk.
template <typename Request>
v1::TellAndAskRequest AsTellAndAsk(const Request& request) {
  v1::TellAndAskRequest wide;
  wide.set_session_id(request.session_id());
  wide.set_session_uid(request.session_uid());
  wide.set_worker(request.worker());
  wide.set_request_id(request.request_id());
  return wide;
}

// Renames the field of an error, for requests that carry the id inside a Session message.
absl::Status AsSessionIdField(const absl::Status& status) {
  const std::optional<FieldViolation> violation = ViolationOf(status);
  if (!violation || violation->field != "session_id") return status;
  return FieldError("session.id", violation->cause, status.code());
}

// Returns the change that deletes a session. Workers may still hold its trials, so no later session
// of that name may use their ids.
absl::StatusOr<Change> DeletionOf(StoreReader& store, const SessionName& name, SessionKey key) {
  Change change{.session = key, .deletion = true};
  NATGRAD_ASSIGN_OR_RETURN(const int64_t spent, store.FindSpentIds(name));
  NATGRAD_ASSIGN_OR_RETURN(const Page<TrialRow> newest,
                           store.ListTrialsBefore(key, INT64_MAX, {}, {.rows = 1}));
  if (!newest.rows.empty()) change.spent_ids = {name, std::max(spent, newest.rows.front().id)};
  return change;
}

absl::Status TooManyAnalyses() {
  return absl::ResourceExhaustedError(
      absl::StrCat("the project is at its limit of ", kMaxAnalyses, " analyses at a time"));
}

// Marks an error as a lack of optimizer memory, which Service::Use may be able to relieve.
constexpr char kNoRoom[] = "natgrad/no-room";

absl::Status NoRoom(absl::Status status) {
  status.SetPayload(kNoRoom, {});
  return status;
}

}  // namespace

Service::Service(Store& store, const Clock& clock, std::string project, ProjectLimits limits)
    : store_(store),
      environment_{
          .store = &store, .clock = clock, .project = std::move(project), .limits = limits},
      sessions_(environment_),
      quota_(environment_.project, limits.sessions, clock) {}

absl::Status Service::Use(const std::string& id, const CachedSession::Work& work) {
  const LogField project_field("project", project());
  const LogField session_field("session", id);
  absl::Status status = sessions_.Use(id, work);
  if (!status.GetPayload(kNoRoom)) return status;
  sessions_.MakeRoom();
  return sessions_.Use(id, work);
}

template <typename Action>
std::invoke_result_t<Action, Session&> Service::WithSession(const std::string& id,
                                                            const std::string& uid,
                                                            const Action& act) {
  NATGRAD_RETURN_IF_ERROR(CheckName("session_id", id));
  std::invoke_result_t<Action, Session&> response;
  NATGRAD_RETURN_IF_ERROR(
      Use(id, [&](StoreWriter& store, std::unique_ptr<Session>& session) -> absl::Status {
        if (!session) {
          if (const int64_t limit = environment_.limits.optimizer_bytes;
              usage().optimizer_bytes >= limit) {
            // UNAVAILABLE makes a client keep its result and try again.
            return NoRoom(absl::UnavailableError(
                absl::StrCat("the project's sessions in use fill its limit of ", limit,
                             " bytes of optimizer memory")));
          }
          NATGRAD_ASSIGN_OR_RETURN(const SessionRow row, ReadSessionRow(store, Named(id)));
          NATGRAD_ASSIGN_OR_RETURN(session, Session::Load(environment_, store, row));
        }
        NATGRAD_RETURN_IF_ERROR(session->RequireUid(uid));
        response = act(*session);
        return absl::OkStatus();
      }));
  return response;
}

absl::Status Service::WithSessionLocked(const std::string& id, const std::string& uid,
                                        const std::function<absl::Status(Session&)>& act) {
  return WithSession(id, uid, act);
}

void Service::Sweep() {
  if (!store_.health().ok()) environment_.clock.NoteStall();
  const LogField project_field("project", project());
  sessions_.Sweep();
}

absl::StatusOr<v1::Session> Service::CreateSession(const v1::CreateSessionRequest& request) {
  v1::Session asked = request.session();
  asked.clear_unfinished_fork_of();
  NATGRAD_ASSIGN_OR_RETURN(const SessionRow row, CreateOrOpen(asked));
  return ViewSession(store_, row);
}

absl::StatusOr<SessionRow> Service::CreateOrOpen(const v1::Session& asked) {
  NATGRAD_RETURN_IF_ERROR(CheckName("session.id", asked.id()));
  NATGRAD_RETURN_IF_ERROR(
      CheckSize("session.spec", asked.spec().ByteSizeLong(), kMaxSpecBytes, "bytes"));
  NATGRAD_RETURN_IF_ERROR(
      Within("session.budget", CheckBudget(asked.budget(), asked.spec().objectives_size())));
  NATGRAD_RETURN_IF_ERROR(CheckFunction(asked.function()));
  NATGRAD_RETURN_IF_ERROR(CheckLabels(asked.labels()));
  bool reserved = false;
  const absl::Cleanup settle = [&] {
    if (reserved) quota_.Settle();
  };
  NATGRAD_RETURN_IF_ERROR(
      Use(asked.id(), [&](StoreWriter& store, std::unique_ptr<Session>& session) {
        return CreateIfMissing(asked, store, session, reserved);
      }));
  return ReadSessionRow(store_, Named(asked.id()));
}

absl::Status Service::CreateIfMissing(v1::Session asked, StoreWriter& store,
                                      std::unique_ptr<Session>& in_memory, bool& reserved) {
  if (in_memory) NATGRAD_RETURN_IF_ERROR(store.Await(in_memory->last_write()));
  NATGRAD_ASSIGN_OR_RETURN(const std::optional<SessionRow> row,
                           store.FindSession(Named(asked.id())));
  if (row) {
    NATGRAD_ASSIGN_OR_RETURN(const auto stored, ParseStored<storage::Definition>(row->definition));
    const absl::StatusOr<v1::Spec> spec = CompleteSpec(asked.spec(), stored.spec().seed());
    return Within("session.spec", spec.ok() ? CheckSameSpec(stored.spec(), *spec) : spec.status());
  }

  if (!reserved) NATGRAD_RETURN_IF_ERROR(quota_.Reserve(store));
  reserved = true;
  absl::BitGen random;
  // 32 bits survive every language's numbers, and are short enough to type.
  absl::StatusOr<v1::Spec> spec = CompleteSpec(asked.spec(), absl::Uniform<uint32_t>(random));
  if (!spec.ok()) return Within("session.spec", spec.status());
  *asked.mutable_spec() = *std::move(spec);
  absl::StatusOr<std::unique_ptr<Session>> created =
      Session::Create(environment_, store, absl::Uniform<SessionKey>(random, 1, INT64_MAX), asked);
  if (absl::IsResourceExhausted(created.status()))
    return NoRoom(Within("session.spec", created.status()));
  if (!created.ok()) return Within("session.spec", created.status());
  in_memory = *std::move(created);
  spdlog::info("created the session");
  return absl::OkStatus();
}

absl::StatusOr<v1::Session> Service::GetSession(const v1::GetSessionRequest& request) {
  NATGRAD_ASSIGN_OR_RETURN(const SessionRow row,
                           ReadSessionRow(store_, Named(request.session_id())));
  return ViewSession(store_, row);
}

absl::StatusOr<v1::ListSessionsResponse> Service::ListSessions(
    const v1::ListSessionsRequest& request) {
  return ReadSessionPage(store_, environment_.project, request);
}

absl::StatusOr<v1::Session> Service::UpdateSession(const v1::UpdateSessionRequest& request) {
  const std::string& id = request.session().id();
  const absl::StatusOr<storage::SessionStatus> status = WithSession(
      id, request.session().uid(), [&](Session& session) { return session.Update(request); });
  NATGRAD_RETURN_IF_ERROR(AsSessionIdField(status.status()));
  NATGRAD_ASSIGN_OR_RETURN(SessionRow row, ReadSessionRow(store_, Named(id)));
  // The answer is the session as this call left it, whatever came after.
  row.status.body = status->SerializeAsString();
  return ViewSession(store_, row);
}

absl::StatusOr<google::protobuf::Empty> Service::DeleteSession(
    const v1::DeleteSessionRequest& request) {
  const std::string& id = request.session_id();
  NATGRAD_RETURN_IF_ERROR(CheckName("session_id", id));
  NATGRAD_RETURN_IF_ERROR(
      Use(id, [&](StoreWriter& store, std::unique_ptr<Session>& session) -> absl::Status {
        if (session) NATGRAD_RETURN_IF_ERROR(store.Await(session->last_write()));
        NATGRAD_ASSIGN_OR_RETURN(const std::optional<SessionRow> row, store.FindSession(Named(id)));
        if (!row) return request.allow_missing() ? absl::OkStatus() : SessionNotFound(id);
        session.reset();
        NATGRAD_ASSIGN_OR_RETURN(Change deletion, DeletionOf(store, Named(id), row->key));
        NATGRAD_RETURN_IF_ERROR(store.Await(store.Write(std::move(deletion))));
        spdlog::info("deleted the session");
        return absl::OkStatus();
      }));
  return google::protobuf::Empty();
}

absl::StatusOr<Watch> Service::WatchSession(const v1::WatchSessionRequest& request) {
  return Watch::Start(store_, environment_.project, request);
}

absl::StatusOr<std::unique_ptr<WatchStream>> Service::StreamSession(
    const v1::WatchSessionRequest& request) {
  NATGRAD_ASSIGN_OR_RETURN(Watch watch, WatchSession(request));
  return WatchStream::Open(std::move(watch), streams_);
}

absl::StatusOr<v1::AskResponse> Service::Ask(const v1::AskRequest& request) {
  v1::TellAndAskRequest wide = AsTellAndAsk(request);
  wide.set_count(request.count());
  wide.set_renews(request.renews());
  NATGRAD_ASSIGN_OR_RETURN(v1::TellAndAskResponse answer, TellAndAsk(wide));
  v1::AskResponse response;
  response.mutable_trials()->Swap(answer.mutable_trials());
  response.set_allocated_retry_delay(answer.release_retry_delay());
  response.set_limit_reached(answer.limit_reached());
  response.set_allocated_lease_duration(answer.release_lease_duration());
  response.set_allocated_progress(answer.release_progress());
  return response;
}

absl::StatusOr<v1::TellResponse> Service::Tell(v1::TellRequest request) {
  if (request.results().empty()) return FieldError("results", "is required");
  v1::TellAndAskRequest wide = AsTellAndAsk(request);
  wide.mutable_results()->Swap(request.mutable_results());
  NATGRAD_ASSIGN_OR_RETURN(v1::TellAndAskResponse answer, TellAndLease(wide, /*count=*/0));
  v1::TellResponse response;
  response.mutable_acknowledgements()->Swap(answer.mutable_acknowledgements());
  response.set_allocated_progress(answer.release_progress());
  return response;
}

absl::StatusOr<v1::TellAndAskResponse> Service::TellAndAsk(const v1::TellAndAskRequest& request) {
  if (request.count() < 0 || request.count() > kMaxBatch) {
    return FieldError("count",
                      absl::StrCat("is ", request.count(), "; it must be from 1 to ", kMaxBatch));
  }
  return TellAndLease(request, std::max(request.count(), 1));
}

absl::StatusOr<v1::TellAndAskResponse> Service::TellAndLease(const v1::TellAndAskRequest& request,
                                                             int count) {
  PendingAsk ask;
  ask.session_uid = request.session_uid();
  const auto visit = [&](Session& session) { return session.TellAndAsk(request, count, ask); };
  while (true) {
    NATGRAD_ASSIGN_OR_RETURN(std::optional<v1::TellAndAskResponse> response,
                             WithSession(request.session_id(), ask.session_uid, visit));
    if (response) return *std::move(response);
    ask.Work();
  }
}

absl::StatusOr<v1::ReportMeasurementsResponse> Service::ReportMeasurements(
    const v1::ReportMeasurementsRequest& request) {
  return WithSession(request.session_id(), request.session_uid(),
                     [&](Session& session) { return session.Report(request); });
}

absl::StatusOr<v1::RenewLeasesResponse> Service::RenewLeases(
    const v1::RenewLeasesRequest& request) {
  return WithSession(request.session_id(), request.session_uid(),
                     [&](Session& session) { return session.Renew(request); });
}

absl::StatusOr<v1::ReleaseLeasesResponse> Service::ReleaseLeases(
    const v1::ReleaseLeasesRequest& request) {
  return WithSession(request.session_id(), request.session_uid(),
                     [&](Session& session) { return session.Release(request); });
}

absl::StatusOr<v1::Trial> Service::GetTrial(const v1::GetTrialRequest& request) {
  NATGRAD_ASSIGN_OR_RETURN(const SessionRow row,
                           ReadSessionRow(store_, Named(request.session_id())));
  const History history(store_, row.key);
  NATGRAD_ASSIGN_OR_RETURN(storage::TrialRecord record, history.ReadTrial(request.trial_id()));
  return history.WithResiduals(std::move(*record.mutable_trial()));
}

absl::StatusOr<v1::ListTrialsResponse> Service::ListTrials(const v1::ListTrialsRequest& request) {
  NATGRAD_ASSIGN_OR_RETURN(const SessionRow session,
                           ReadSessionRow(store_, Named(request.session_id())));
  return ReadTrialPage(store_, session, request, kMaxPageBytes);
}

absl::StatusOr<v1::ImportTrialsResponse> Service::ImportTrials(
    const v1::ImportTrialsRequest& request) {
  return WithSession(request.session_id(), request.session_uid(),
                     [&](Session& session) { return session.Import(request); });
}

absl::StatusOr<v1::EnqueueTrialsResponse> Service::EnqueueTrials(
    const v1::EnqueueTrialsRequest& request) {
  return WithSession(request.session_id(), request.session_uid(),
                     [&](Session& session) { return session.Enqueue(request); });
}

absl::StatusOr<v1::RetractTrialsResponse> Service::RetractTrials(
    const v1::RetractTrialsRequest& request) {
  return WithSession(request.session_id(), request.session_uid(),
                     [&](Session& session) { return session.Retract(request); });
}

absl::StatusOr<v1::Distribution> Service::GetDistribution(
    const v1::GetDistributionRequest& request) {
  return Describe(request.session_id());
}

absl::StatusOr<v1::Distribution> Service::Describe(const std::string& id) {
  return WithSession(id, /*uid=*/"", [](Session& session) {
    return absl::StatusOr<v1::Distribution>(session.Describe());
  });
}

absl::StatusOr<v1::Overview> Service::GetOverview(const v1::GetOverviewRequest& request) {
  NATGRAD_ASSIGN_OR_RETURN(const SessionRow row,
                           ReadSessionRow(store_, Named(request.session_id())));
  return ReadOverview(store_, row, request.first_variable());
}

absl::StatusOr<v1::Curves> Service::GetCurves(const v1::GetCurvesRequest& request) {
  NATGRAD_RETURN_IF_ERROR(CheckName("session_id", request.session_id()));
  StoreReports(request.session_id());
  NATGRAD_ASSIGN_OR_RETURN(const SessionRow row,
                           ReadSessionRow(store_, Named(request.session_id())));
  return ReadCurves(store_, row, request);
}

// What is stored can still be read while the store takes no writes, so an error is ignored.
void Service::StoreReports(const std::string& id) {
  if (usage().sessions_with_unstored_reports == 0) return;
  Use(id, [](StoreWriter&, std::unique_ptr<Session>& session) {
    if (session) session->StoreReports();
    return absl::OkStatus();
  }).IgnoreError();
}

absl::StatusOr<v1::Uncertainty> Service::GetUncertainty(const v1::GetUncertaintyRequest& request) {
  NATGRAD_ASSIGN_OR_RETURN(const SessionRow row,
                           ReadSessionRow(store_, Named(request.session_id())));
  const absl::Cleanup leave = [this] { --analyses_; };
  if (++analyses_ > kMaxAnalyses) return TooManyAnalyses();
  return ReadUncertainty(store_, row);
}

absl::StatusOr<v1::Front> Service::GetFront(const v1::GetFrontRequest& request) {
  NATGRAD_ASSIGN_OR_RETURN(const SessionRow row,
                           ReadSessionRow(store_, Named(request.session_id())));
  return fronts_.Read(store_, row, request,
                      [&](const std::string& uid) { return CopyFront(row.id, uid); });
}

absl::StatusOr<FrontCopy> Service::CopyFront(const std::string& id, const std::string& uid) {
  return WithSession(
      id, uid, [](Session& session) { return absl::StatusOr<FrontCopy>(session.CopyFront()); });
}

absl::StatusOr<v1::Importance> Service::GetImportance(const v1::GetImportanceRequest& request) {
  NATGRAD_ASSIGN_OR_RETURN(const SessionRow row,
                           ReadSessionRow(store_, Named(request.session_id())));
  return importances_.Read(store_, row, request);
}

absl::StatusOr<v1::Report> Service::GetReport(const v1::GetReportRequest& request) {
  NATGRAD_ASSIGN_OR_RETURN(const SessionRow row,
                           ReadSessionRow(store_, Named(request.session_id())));
  NATGRAD_ASSIGN_OR_RETURN(
      const std::vector<v1::Estimate> leaders,
      WithSession(request.session_id(), /*uid=*/"", [](Session& session) {
        return absl::StatusOr<std::vector<v1::Estimate>>(session.Leaders(kMaxBestReported));
      }));
  NATGRAD_ASSIGN_OR_RETURN(ReportContents contents, ReadReportContents(store_, row, leaders));
  contents.time = ToProto(environment_.clock());
  NATGRAD_ASSIGN_OR_RETURN(contents.distribution, Describe(request.session_id()));
  if (contents.distribution.has_model()) {
    v1::AnalyzeRequest question;
    question.set_session_id(request.session_id());
    // A model too large for a bound still leaves a report.
    if (auto analysis = Analyze(question); analysis.ok()) contents.analysis = *std::move(analysis);
  }
  if (contents.overview.session().best_trial().residual_count() > 0) {
    v1::GetUncertaintyRequest question;
    question.set_session_id(request.session_id());
    NATGRAD_ASSIGN_OR_RETURN(contents.uncertainty, GetUncertainty(question));
  }
  NATGRAD_RETURN_IF_ERROR(AddFrontAndImportances(contents));
  v1::Report report;
  report.set_html(ReportPage(contents.Json()));
  return report;
}

absl::Status Service::AddFrontAndImportances(ReportContents& contents) {
  const v1::Session& session = contents.overview.session();
  if (session.spec().objectives_size() > 1) {
    NATGRAD_ASSIGN_OR_RETURN(contents.front, GetFront(ReportedFrontRequest(session)));
  }
  const absl::Time deadline = SteadyNow() + kTimeForReportedImportances;
  const auto in_time =
      [&](const v1::GetImportanceRequest& question) -> absl::StatusOr<v1::Importance> {
    if (SteadyNow() > deadline) return absl::DeadlineExceededError("the report has no time left");
    return GetImportance(question);
  };
  contents.importances = ReportedImportances(session, contents.front.members(), in_time);
  return absl::OkStatus();
}

absl::StatusOr<v1::AnalyzeResponse> Service::Analyze(const v1::AnalyzeRequest& request) {
  const absl::Cleanup leave = [this] { --analyses_; };
  if (++analyses_ > kMaxAnalyses) return TooManyAnalyses();
  if (request.has_session_id()) return AnalyzeSession(request);
  if (!request.has_polynomial()) return FieldError("polynomial", "or session_id is required");
  NATGRAD_ASSIGN_OR_RETURN(const AnalysisSubject subject, TypedSubject(request));
  NATGRAD_ASSIGN_OR_RETURN(v1::AnalyzeResponse response, AnalyzeSubject(subject, request));
  *response.mutable_polynomial() = ViewPolynomial(subject.named);
  return response;
}

absl::StatusOr<v1::AnalyzeResponse> Service::AnalyzeSession(const v1::AnalyzeRequest& request) {
  if (request.direction() != v1::DIRECTION_UNSPECIFIED) {
    return FieldError("direction", "must be unset, because a session has its own");
  }
  // Only this copy is made under the session's lock.
  NATGRAD_ASSIGN_OR_RETURN(const std::optional<ModelView> model,
                           WithSession(request.session_id(), /*uid=*/"", [](Session& session) {
                             return absl::StatusOr<std::optional<ModelView>>(session.Model());
                           }));
  NATGRAD_ASSIGN_OR_RETURN(const SessionRow row,
                           ReadSessionRow(store_, Named(request.session_id())));
  NATGRAD_ASSIGN_OR_RETURN(const v1::Session session, ViewSession(store_, row));
  if (model) return model->Analyze(session, request);
  return FieldError(
      "session_id",
      absl::StrCat("\"", session.id(), "\" has no learned model after ",
                   session.progress().completed(), " results of ", session.chosen_algorithm(),
                   "; sparse-sngd and sngd learn one on two-valued variables, "
                   "without rules or conditions"),
      absl::StatusCode::kFailedPrecondition);
}

}  // namespace natgrad::server
