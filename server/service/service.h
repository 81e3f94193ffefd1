// The service without its transports. server/rpc and server/http call it, and so do tests.
#pragma once

#include <atomic>

#include "absl/status/statusor.h"
#include "natgrad/v1/service.pb.h"
#include "server/importance/importance_reader.h"
#include "server/query/front/front_reader.h"
#include "server/query/watch_stream.h"
#include "server/service/session_cache.h"
#include "server/service/session_quota.h"
#include "server/service/stop_check.h"
#include "server/session/clock.h"
#include "server/store/store.h"

namespace natgrad::server {

struct ReportContents;

inline constexpr char kDefaultProject[] = "default";

// The API of one project, as proto/natgrad/v1/service.proto describes it. A call
// blocks until its effect is on disk. Safe for concurrent use.
class Service {
 public:
  // The store must outlive the service.
  Service(Store& store, const Clock& clock, std::string project = kDefaultProject,
          ProjectLimits limits = {});
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;
  // Snapshots every session, so that the next start repeats no step. No call may be in progress.
  ~Service() { sessions_.Clear(); }

  absl::StatusOr<v1::Session> CreateSession(const v1::CreateSessionRequest& request);
  absl::StatusOr<v1::ForkSessionResponse> ForkSession(const v1::ForkSessionRequest& request,
                                                      const StopCheck& stop_check);
  absl::StatusOr<v1::Session> GetSession(const v1::GetSessionRequest& request);
  absl::StatusOr<v1::ListSessionsResponse> ListSessions(const v1::ListSessionsRequest& request);
  absl::StatusOr<v1::Session> UpdateSession(const v1::UpdateSessionRequest& request);
  absl::StatusOr<google::protobuf::Empty> DeleteSession(const v1::DeleteSessionRequest& request);
  absl::StatusOr<Watch> WatchSession(const v1::WatchSessionRequest& request);
  absl::StatusOr<std::unique_ptr<WatchStream>> StreamSession(
      const v1::WatchSessionRequest& request);

  absl::StatusOr<v1::AskResponse> Ask(const v1::AskRequest& request);
  // Takes the request by value, so that a large one is moved and not copied.
  absl::StatusOr<v1::TellResponse> Tell(v1::TellRequest request);
  absl::StatusOr<v1::TellAndAskResponse> TellAndAsk(const v1::TellAndAskRequest& request);
  absl::StatusOr<v1::ReportMeasurementsResponse> ReportMeasurements(
      const v1::ReportMeasurementsRequest& request);
  absl::StatusOr<v1::RenewLeasesResponse> RenewLeases(const v1::RenewLeasesRequest& request);
  absl::StatusOr<v1::ReleaseLeasesResponse> ReleaseLeases(const v1::ReleaseLeasesRequest& request);

  absl::StatusOr<v1::Trial> GetTrial(const v1::GetTrialRequest& request);
  absl::StatusOr<v1::ListTrialsResponse> ListTrials(const v1::ListTrialsRequest& request);
  absl::StatusOr<v1::ImportTrialsResponse> ImportTrials(const v1::ImportTrialsRequest& request);
  absl::StatusOr<v1::EnqueueTrialsResponse> EnqueueTrials(const v1::EnqueueTrialsRequest& request);
  absl::StatusOr<v1::RetractTrialsResponse> RetractTrials(const v1::RetractTrialsRequest& request);

  absl::StatusOr<v1::Distribution> GetDistribution(const v1::GetDistributionRequest& request);
  absl::StatusOr<v1::Overview> GetOverview(const v1::GetOverviewRequest& request);
  absl::StatusOr<v1::Curves> GetCurves(const v1::GetCurvesRequest& request);
  absl::StatusOr<v1::Uncertainty> GetUncertainty(const v1::GetUncertaintyRequest& request);
  absl::StatusOr<v1::Front> GetFront(const v1::GetFrontRequest& request);
  absl::StatusOr<v1::Importance> GetImportance(const v1::GetImportanceRequest& request);
  absl::StatusOr<v1::Report> GetReport(const v1::GetReportRequest& request);
  absl::StatusOr<v1::AnalyzeResponse> Analyze(const v1::AnalyzeRequest& request);

  // Returns the session's front, once the trials of its members are on disk. Unless `uid` is empty,
  // it must be the session's.
  absl::StatusOr<FrontCopy> CopyFront(const std::string& id, const std::string& uid);

  // Expires leases and drops idle sessions from memory. Call it about once a second.
  void Sweep();

  // Makes every stream and fork end with UNAVAILABLE.
  void EndStreams() { streams_.shutting_down = true; }

  // Returns why writes are refused, or OK.
  absl::Status health() const { return store_.health(); }

  const std::string& project() const { return environment_.project; }
  const Usage& usage() const { return environment_.usage; }
  absl::StatusOr<int64_t> CountSessions() const { return store_.CountSessions(project()); }
  size_t sessions_in_memory() const { return sessions_.size(); }

 private:
  // Calls `act` on the session, loaded if need be. Unless `uid` is empty, it must be the session's.
  template <typename Action>
  std::invoke_result_t<Action, Session&> WithSession(const std::string& id, const std::string& uid,
                                                     const Action& act);

  // WithSession for an action that returns only a status.
  absl::Status WithSessionLocked(const std::string& id, const std::string& uid,
                                 const std::function<absl::Status(Session&)>& act);

  // Visits the session until the call has its answer, and plans between the visits.
  absl::StatusOr<v1::TellAndAskResponse> TellAndLease(const v1::TellAndAskRequest& request,
                                                      int count);

  // Calls SessionCache::Use. If `work` fails for lack of optimizer memory, idle sessions are
  // dropped and it runs once more.
  absl::Status Use(const std::string& id, const CachedSession::Work& work);

  SessionName Named(const std::string& id) const { return {environment_.project, id}; }

  absl::StatusOr<SessionRow> CreateOrOpen(const v1::Session& asked);
  absl::Status CreateIfMissing(v1::Session asked, StoreWriter& store,
                               std::unique_ptr<Session>& in_memory, bool& reserved);
  // Stores the measurements that the session has answered from memory, if it is loaded.
  void StoreReports(const std::string& id);
  absl::StatusOr<v1::Distribution> Describe(const std::string& id);
  absl::Status AddFrontAndImportances(ReportContents& contents);
  absl::StatusOr<v1::AnalyzeResponse> AnalyzeSession(const v1::AnalyzeRequest& request);

  Store& store_;
  Environment environment_;
  SessionCache sessions_;
  SessionQuota quota_;
  OpenWatchStreams streams_;
  FrontReader fronts_;
  ImportanceReader importances_;
  std::atomic<int> analyses_ = 0;  // The number of analyses in progress.
  std::atomic<int> forks_ = 0;     // The number of forks in progress.
};

}  // namespace natgrad::server
