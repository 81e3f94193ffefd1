#include "client/cpp/client.h"

#include <google/protobuf/util/time_util.h>

#include <atomic>
#include <mutex>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/retry_hint.h"
#include "base/status_macros.h"
#include "client/cpp/connection.h"
#include "client/cpp/field_path.h"
#include "client/cpp/lease_keeper.h"
#include "client/cpp/tickets.h"
#include "client/cpp/trial.h"

namespace natgrad::client {
namespace {

// The rows that one list call asks for. Not tuned: it trades round trips against an answer's size.
constexpr int kPageSize = 1000;
// The server's limit on the leases in one request.
constexpr int kMaxBatch = 10'000;
// How long ShouldStop waits for its answer. Not tuned: a server that hangs costs this much a call.
constexpr absl::Duration kShouldStopTimeLimit = absl::Seconds(5);

template <typename Request>
Request RequestFor(const std::string& session_id) {
  Request request;
  request.set_session_id(session_id);
  return request;
}

absl::Status ReplacedError(const std::string& session_id) {
  return absl::NotFoundError(
      absl::StrCat("the session \"", session_id, "\" was deleted, and another has its name now"));
}

}  // namespace

std::optional<int> UnknownTrialIndex(const absl::Status& status) {
  const std::optional<ElementError> error = ErrorInList(status, "results");
  if (!absl::IsNotFound(status) || !error) return std::nullopt;
  return error->index;
}

bool IsTransient(const absl::Status& status) { return IsOutage(status) || RetryHintOf(status); }

// What all copies of a Session handle share.
struct Session::State {
  // Calls `method`, and keeps the answer's progress if it is the newest. Answers to overlapping
  // calls may arrive out of order, so among those the higher revision wins. An answer that overlaps
  // no other always wins, even with a lower revision, as after the server was restored from a
  // backup.
  template <typename Method, typename Request>
  auto CallAndKeepProgress(Method method, Request request, const std::stop_token& cancel = {}) {
    const int64_t answers_before = answers;
    auto response = connection->Call(method, std::move(request), cancel);
    if (!response.ok()) return response;
    if constexpr (requires { response->uid(); }) {
      if (response->uid() != uid) return decltype(response)(ReplacedError(id));
    }
    const std::lock_guard lock(mutex);
    if (answers++ == answers_before || response->progress().revision() >= newest.revision()) {
      newest = response->progress();
    }
    return response;
  }

  // Sends an ask, a tell or both under this client's worker name. It attaches tickets to the
  // results,
  // stops renewing their leases, and starts renewing those of the new trials.
  template <typename Request, typename Response>
  absl::StatusOr<Response> CallAsWorker(grpc::Status (Stub::*method)(grpc::ClientContext*,
                                                                     const Request&, Response*),
                                        Request request) {
    request.set_session_id(id);
    request.set_session_uid(uid);
    request.set_worker(connection->options().worker);
    if constexpr (requires { request.renews(); }) request.set_renews(true);
    if constexpr (requires { request.results(); }) {
      for (int i = 0; i < request.results_size(); ++i) {
        NATGRAD_RETURN_IF_ERROR(
            Within(absl::StrCat("results[", i, "]"), tickets.Attach(*request.mutable_results(i))));
      }
    }
    absl::StatusOr<Response> response = CallAndKeepProgress(method, request);
    if constexpr (requires { request.results(); }) {
      const std::optional<int> unknown = UnknownTrialIndex(response.status());
      for (int i = 0; i < request.results_size(); ++i) {
        if (!response.ok() && unknown != i) continue;
        const v1::Result& result = request.results(i);
        leases.Drop(result.trial_id(), result.attempt(), result.ticket());
        tickets.Remove(result);
      }
    }
    if (!response.ok()) return response;
    if constexpr (requires { response->trials(); }) {
      const std::chrono::milliseconds duration(
          google::protobuf::util::TimeUtil::DurationToMilliseconds(response->lease_duration()));
      for (const v1::Trial& trial : response->trials()) {
        leases.Hold(trial, duration);
        tickets.Add(trial);
      }
    }
    return response;
  }

  absl::StatusOr<v1::ForkSessionResponse> Fork(v1::ForkSessionRequest request) const {
    request.set_source_id(id);
    request.set_source_uid(uid);
    return connection->CallWithoutDeadline(&Stub::ForkSession, request);
  }

  // A renewal that fails is made again at the next interval.
  std::vector<int64_t> Renew(const LeaseKeeper::Leases& held, const std::stop_token& stop) {
    std::vector<int64_t> lost;
    for (auto next = held.begin(); next != held.end();) {
      auto request = RequestFor<v1::RenewLeasesRequest>(id);
      request.set_session_uid(uid);
      for (; next != held.end() && request.leases_size() < kMaxBatch; ++next) {
        *request.add_leases() = next->second;
      }
      const auto response = CallAndKeepProgress(&Stub::RenewLeases, std::move(request), stop);
      if (!response.ok()) break;
      lost.insert(lost.end(), response->lost_trial_ids().begin(), response->lost_trial_ids().end());
    }
    return lost;
  }

  const std::shared_ptr<Connection> connection;
  const std::string id;
  const std::string uid;
  std::mutex mutex;
  v1::Progress newest;               // Guarded by mutex.
  std::atomic<int64_t> answers = 0;  // Changed under mutex.
  Tickets tickets;
  // Declared last, because its thread uses the other members.
  LeaseKeeper leases{std::bind_front(&State::Renew, this)};
};

Session::Session(const std::shared_ptr<Connection>& connection, const v1::Session& session)
    : state_(new State{.connection = connection, .id = session.id(), .uid = session.uid()}) {
  state_->newest = session.progress();
}

const std::string& Session::id() const { return state_->id; }

const std::string& Session::uid() const { return state_->uid; }

bool Session::done() const {
  const std::lock_guard lock(state_->mutex);
  return state_->newest.state() == v1::SESSION_STATE_STOPPED;
}

absl::StatusOr<v1::AskResponse> Session::Ask(int count) const {
  v1::AskRequest request;
  request.set_count(count);
  return state_->CallAsWorker(&Stub::Ask, std::move(request));
}

absl::StatusOr<v1::AskResponse> Session::AskForAnother() const {
  auto request = RequestFor<v1::AskRequest>(id());
  request.set_session_uid(state_->uid);
  request.set_worker(state_->connection->options().worker);
  return state_->CallAndKeepProgress(&Stub::Ask, std::move(request));
}

absl::StatusOr<v1::TellResponse> Session::Tell(const std::vector<v1::Result>& results) const {
  v1::TellRequest request;
  request.mutable_results()->Add(results.begin(), results.end());
  return state_->CallAsWorker(&Stub::Tell, std::move(request));
}

absl::StatusOr<v1::TellAndAskResponse> Session::TellAndAsk(const std::vector<v1::Result>& results,
                                                           int count) const {
  v1::TellAndAskRequest request;
  request.mutable_results()->Add(results.begin(), results.end());
  request.set_count(count);
  return state_->CallAsWorker(&Stub::TellAndAsk, std::move(request));
}

absl::StatusOr<v1::ReportMeasurementsResponse> Session::ReportMeasurements(
    const v1::Trial& trial, const std::vector<v1::Measurement>& measurements,
    const MeasurementOptions& options) const {
  auto request = RequestFor<v1::ReportMeasurementsRequest>(id());
  request.set_session_uid(uid());
  request.set_trial_id(trial.id());
  request.set_attempt(trial.attempt());
  request.set_ticket(trial.ticket());
  request.mutable_measurements()->Add(measurements.begin(), measurements.end());
  if (options.time_limit) {
    return state_->connection->CallOnce(&Stub::ReportMeasurements, request, *options.time_limit,
                                        options.cancel);
  }
  return state_->connection->Call(&Stub::ReportMeasurements, std::move(request), options.cancel);
}

absl::StatusOr<bool> Session::ShouldStop(const v1::Trial& trial, double step, double value) const {
  const auto answer = ReportMeasurements(trial, {MakeMeasurement(step, value)},
                                         {.time_limit = kShouldStopTimeLimit});
  if (IsTransient(answer.status())) return false;
  NATGRAD_RETURN_IF_ERROR(answer.status());
  return answer->stop();
}

absl::Status Session::ReleaseLeases() const {
  auto request = RequestFor<v1::ReleaseLeasesRequest>(id());
  request.set_session_uid(state_->uid);
  request.set_worker(state_->connection->options().worker);
  return state_->connection->Call(&Stub::ReleaseLeases, std::move(request)).status();
}

absl::Status Session::ResumeLeases(const std::vector<v1::Trial>& trials) const {
  if (trials.empty()) return absl::OkStatus();
  NATGRAD_ASSIGN_OR_RETURN(const v1::Session session, Get());
  const std::chrono::milliseconds duration(
      google::protobuf::util::TimeUtil::DurationToMilliseconds(session.spec().lease_duration()));
  LeaseKeeper::Leases resumed;
  for (const v1::Trial& trial : trials) {
    state_->leases.Hold(trial, duration);
    v1::Lease& lease = resumed[trial.id()];
    lease.set_trial_id(trial.id());
    lease.set_attempt(trial.attempt());
    lease.set_ticket(trial.ticket());
  }
  // The next renewal drops those that are lost.
  state_->Renew(resumed, {});
  return absl::OkStatus();
}

absl::StatusOr<v1::Session> Session::Get() const {
  return state_->CallAndKeepProgress(&Stub::GetSession, RequestFor<v1::GetSessionRequest>(id()));
}

absl::StatusOr<v1::Session> Session::Update(const SessionUpdate& update) const {
  v1::UpdateSessionRequest request;
  request.mutable_session()->set_id(id());
  request.mutable_session()->set_uid(state_->uid);
  if (update.budget) {
    *request.mutable_session()->mutable_budget() = *update.budget;
    request.mutable_update_mask()->add_paths("budget");
  }
  if (update.declared_budget) {
    *request.mutable_session()->mutable_declared_budget() = *update.declared_budget;
    request.mutable_update_mask()->add_paths("declared_budget");
  }
  if (update.function) {
    *request.mutable_session()->mutable_function() = *update.function;
    request.mutable_update_mask()->add_paths("function");
  }
  for (const auto& [key, value] : update.labels) {
    if (value) (*request.mutable_session()->mutable_labels())[key] = *value;
    request.mutable_update_mask()->add_paths("labels." + key);
  }
  if (update.paused) {
    request.mutable_session()->set_paused(*update.paused);
    request.mutable_update_mask()->add_paths("paused");
  }
  return state_->CallAndKeepProgress(&Stub::UpdateSession, std::move(request));
}

absl::StatusOr<v1::Distribution> Session::GetDistribution() const {
  return state_->connection->Call(&Stub::GetDistribution,
                                  RequestFor<v1::GetDistributionRequest>(id()));
}

absl::StatusOr<v1::Overview> Session::GetOverview() const {
  return state_->connection->Call(&Stub::GetOverview, RequestFor<v1::GetOverviewRequest>(id()));
}

absl::StatusOr<v1::Curves> Session::GetCurves(const std::vector<int64_t>& trial_ids,
                                              int max_measurements) const {
  auto request = RequestFor<v1::GetCurvesRequest>(id());
  request.set_session_uid(uid());
  request.mutable_trial_ids()->Add(trial_ids.begin(), trial_ids.end());
  request.set_max_measurements(max_measurements);
  return state_->connection->Call(&Stub::GetCurves, std::move(request));
}

absl::StatusOr<v1::Uncertainty> Session::GetUncertainty() const {
  return state_->connection->Call(&Stub::GetUncertainty,
                                  RequestFor<v1::GetUncertaintyRequest>(id()));
}

absl::StatusOr<v1::Front> Session::GetFront() const {
  auto request = RequestFor<v1::GetFrontRequest>(id());
  request.set_session_uid(uid());
  NATGRAD_ASSIGN_OR_RETURN(v1::Front front, state_->connection->Call(&Stub::GetFront, request));
  while (!front.next_page_token().empty()) {
    request.set_page_token(front.next_page_token());
    NATGRAD_ASSIGN_OR_RETURN(const auto page, state_->connection->Call(&Stub::GetFront, request));
    front.mutable_members()->MergeFrom(page.members());
    front.set_next_page_token(page.next_page_token());
  }
  return front;
}

absl::StatusOr<v1::Front> Session::GetFrontSpread(int count) const {
  auto request = RequestFor<v1::GetFrontRequest>(id());
  request.set_session_uid(uid());
  request.set_page_size(count);
  request.set_spread(true);
  return state_->connection->Call(&Stub::GetFront, std::move(request));
}

absl::StatusOr<v1::Importance> Session::GetImportance(const ImportanceOptions& options) const {
  auto request = RequestFor<v1::GetImportanceRequest>(id());
  request.set_session_uid(uid());
  request.set_metric(options.metric);
  request.set_trial_id(options.trial_id);
  for (const auto& [x, y] : options.contours) {
    v1::VariablePair& pair = *request.add_contours();
    pair.set_x(x);
    pair.set_y(y);
  }
  if (options.time_limit) {
    return state_->connection->CallOnce(&Stub::GetImportance, request, *options.time_limit);
  }
  return state_->connection->Call(&Stub::GetImportance, std::move(request));
}

absl::StatusOr<v1::Report> Session::GetReport() const {
  return state_->connection->Call(&Stub::GetReport, RequestFor<v1::GetReportRequest>(id()));
}

absl::Status Session::Watch(
    int64_t after_revision,
    const std::function<absl::Status(const v1::WatchSessionResponse&)>& visit) const {
  auto request = RequestFor<v1::WatchSessionRequest>(id());
  request.set_after_revision(after_revision);
  return state_->connection->Stream(&Stub::WatchSession, request, visit);
}

absl::StatusOr<v1::Trial> Session::GetTrial(int64_t trial_id) const {
  auto request = RequestFor<v1::GetTrialRequest>(id());
  request.set_trial_id(trial_id);
  return state_->connection->Call(&Stub::GetTrial, std::move(request));
}

absl::Status Session::ForEachTrial(const std::function<absl::Status(const v1::Trial&)>& visit,
                                   const std::string& filter, const std::string& order_by,
                                   Residuals residuals) const {
  auto request = RequestFor<v1::ListTrialsRequest>(id());
  request.set_page_size(kPageSize);
  request.set_filter(filter);
  request.set_order_by(order_by);
  request.set_omit_residuals(residuals == Residuals::kOmit);
  do {
    NATGRAD_ASSIGN_OR_RETURN(const auto page, state_->connection->Call(&Stub::ListTrials, request));
    for (const v1::Trial& trial : page.trials()) NATGRAD_RETURN_IF_ERROR(visit(trial));
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  return absl::OkStatus();
}

absl::Status Session::Export(const std::function<absl::Status(std::string_view)>& write,
                             const ExportOptions& options) const {
  auto request = RequestFor<v1::ExportTrialsRequest>(id());
  request.set_session_uid(uid());
  request.set_format(options.format);
  request.set_filter(options.filter);
  request.set_order_by(options.order_by);
  request.set_front_only(options.front_only);
  return state_->connection->Export(request, write);
}

absl::StatusOr<v1::ImportTrialsResponse> Session::ImportTrials(
    const std::vector<v1::ImportedTrial>& trials) const {
  auto request = RequestFor<v1::ImportTrialsRequest>(id());
  request.set_session_uid(state_->uid);
  request.mutable_trials()->Add(trials.begin(), trials.end());
  return state_->CallAndKeepProgress(&Stub::ImportTrials, std::move(request));
}

absl::StatusOr<v1::EnqueueTrialsResponse> Session::Enqueue(const std::vector<v1::Design>& designs,
                                                           Draws draws) const {
  auto request = RequestFor<v1::EnqueueTrialsRequest>(id());
  request.set_session_uid(state_->uid);
  request.mutable_designs()->Add(designs.begin(), designs.end());
  request.set_only_missing(draws == Draws::kOnlyMissing);
  return state_->CallAndKeepProgress(&Stub::EnqueueTrials, std::move(request));
}

absl::StatusOr<v1::RetractTrialsResponse> Session::Retract(const std::vector<int64_t>& trial_ids,
                                                           const std::string& reason) const {
  auto request = RequestFor<v1::RetractTrialsRequest>(id());
  request.set_session_uid(state_->uid);
  request.mutable_trial_ids()->Add(trial_ids.begin(), trial_ids.end());
  request.set_reason(reason);
  return state_->CallAndKeepProgress(&Stub::RetractTrials, std::move(request));
}

absl::StatusOr<v1::ForkSessionResponse> Session::Fork(const v1::SessionChanges& changes) const {
  v1::ForkSessionRequest request;
  *request.mutable_changes() = changes;
  return state_->Fork(std::move(request));
}

absl::StatusOr<v1::ForkSessionResponse> Session::Fork(const v1::Session& new_session) const {
  v1::ForkSessionRequest request;
  *request.mutable_session() = new_session;
  return state_->Fork(std::move(request));
}

absl::StatusOr<Client> Client::Connect(const std::string& address, ClientOptions options) {
  NATGRAD_ASSIGN_OR_RETURN(auto connection, Connection::Open(address, std::move(options)));
  return Client(std::move(connection));
}

absl::StatusOr<Session> Client::CreateSession(const std::string& id, const v1::Spec& spec,
                                              const v1::Budget& budget,
                                              const Labels& labels) const {
  v1::CreateSessionRequest request;
  request.mutable_session()->set_id(id);
  *request.mutable_session()->mutable_spec() = spec;
  *request.mutable_session()->mutable_budget() = budget;
  request.mutable_session()->mutable_labels()->insert(labels.begin(), labels.end());
  NATGRAD_ASSIGN_OR_RETURN(const v1::Session session,
                           connection_->Call(&Stub::CreateSession, std::move(request)));
  return Session(connection_, session);
}

absl::StatusOr<Session> Client::OpenSession(const std::string& id) const {
  NATGRAD_ASSIGN_OR_RETURN(
      const v1::Session session,
      connection_->Call(&Stub::GetSession, RequestFor<v1::GetSessionRequest>(id)));
  return Session(connection_, session);
}

absl::StatusOr<std::vector<v1::Session>> Client::ListSessions(const std::string& filter,
                                                              const std::string& order_by,
                                                              const std::string& search) const {
  v1::ListSessionsRequest request;
  request.set_order_by(order_by);
  request.set_search(search);
  request.set_page_size(kPageSize);
  request.set_filter(filter);
  std::vector<v1::Session> sessions;
  do {
    NATGRAD_ASSIGN_OR_RETURN(const auto page, connection_->Call(&Stub::ListSessions, request));
    sessions.insert(sessions.end(), page.sessions().begin(), page.sessions().end());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  return sessions;
}

absl::Status Client::DeleteSession(const std::string& id) const {
  // A retried deletion finds the session missing, so its existence is checked beforehand.
  NATGRAD_RETURN_IF_ERROR(OpenSession(id).status());
  auto request = RequestFor<v1::DeleteSessionRequest>(id);
  request.set_allow_missing(true);
  return connection_->Call(&Stub::DeleteSession, std::move(request)).status();
}

absl::StatusOr<v1::Caller> Client::GetCaller() const {
  return connection_->Call(&Stub::GetCaller, v1::GetCallerRequest());
}

absl::StatusOr<v1::AnalyzeResponse> Client::Analyze(const v1::AnalyzeRequest& request) const {
  return connection_->Call(&Stub::Analyze, request);
}

absl::Status Client::Backup(const std::function<absl::Status(std::string_view)>& write) const {
  return connection_->Stream<v1::BackupResponse>(
      &Stub::Backup, v1::BackupRequest(),
      [&write](const v1::BackupResponse& piece) { return write(piece.data()); });
}

void Client::Close() const { connection_->Close(); }

}  // namespace natgrad::client
