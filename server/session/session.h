// One live session. query/ serves the reads that need only the store.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "natgrad/v1/service.pb.h"
#include "server/records/journal.h"
#include "server/session/clock.h"
#include "server/session/curves/curve_keeper.h"
#include "server/session/pending_ask.h"
#include "server/session/progress/milestones.h"
#include "server/session/project_limits.h"
#include "server/session/search/model_view.h"
#include "server/session/search/search.h"
#include "server/session/snapshot_pacer.h"
#include "server/session/trials/ledger.h"
#include "server/session/trials/result_checker.h"
#include "server/session/usage.h"
#include "server/spec/proto_time.h"

namespace natgrad::server {

// What all sessions of a project share.
struct Environment {
  Store* store = nullptr;
  Clock clock;
  std::string project;
  ProjectLimits limits;
  mutable Usage usage;
};

// A session in memory. Each call is either refused whole or queues one change, and its answer may
// be sent once last_write() is on disk. Not safe for concurrent use.
//
// session.cc has the steps that every call goes through. The other methods are in
// session_leases.cc, session_results.cc, session_measurements.cc, session_enqueueing.cc,
// session_retraction.cc, session_loading.cc and session_receipts.h.
class Session {
 public:
  // The spec must be complete, and the id free. Errors name fields within the spec. Returns
  // RESOURCE_EXHAUSTED if the project has no room for the optimizer.
  static absl::StatusOr<std::unique_ptr<Session>> Create(const Environment& environment,
                                                         StoreWriter& store, SessionKey key,
                                                         const v1::Session& asked);
  static absl::StatusOr<std::unique_ptr<Session>> Load(const Environment& environment,
                                                       StoreWriter& store, const SessionRow& row);

  // Takes in the changes that other servers have stored. If it returns false, this object is
  // unusable and the session must be loaded again.
  bool CatchUp(const SessionTransaction::LockedRow& current);

  // Takes in the results and leases up to `count` trials, whatever the request's own count. If it
  // returns nothing, the points need a plan: call `ask.Work()` without the lock, and then call this
  // again.
  absl::StatusOr<std::optional<v1::TellAndAskResponse>> TellAndAsk(
      const v1::TellAndAskRequest& request, int count, PendingAsk& ask);
  absl::StatusOr<v1::ReportMeasurementsResponse> Report(
      const v1::ReportMeasurementsRequest& request);
  // Queues the measurements that were answered from memory, without waiting until that is due.
  void StoreReports();
  absl::StatusOr<v1::RenewLeasesResponse> Renew(const v1::RenewLeasesRequest& request);
  absl::StatusOr<v1::ReleaseLeasesResponse> Release(const v1::ReleaseLeasesRequest& request);
  absl::StatusOr<v1::ImportTrialsResponse> Import(const v1::ImportTrialsRequest& request);
  // Imports for a fork, which looks for duplicates only among `known`. If this session has no
  // completed trial yet, a completed one must have `constraint_count` told constraints.
  absl::StatusOr<v1::ImportTrialsResponse> ImportCopies(const v1::ImportTrialsRequest& request,
                                                        KnownResults& known,
                                                        std::optional<int> constraint_count);
  absl::StatusOr<v1::EnqueueTrialsResponse> Enqueue(const v1::EnqueueTrialsRequest& request);
  absl::StatusOr<v1::RetractTrialsResponse> Retract(const v1::RetractTrialsRequest& request);
  absl::StatusOr<storage::SessionStatus> Update(const v1::UpdateSessionRequest& request);
  v1::Distribution Describe() const;
  std::optional<ModelView> Model() const;
  std::vector<v1::Estimate> Leaders(size_t count) const {
    return search_->best_keeper().Leaders(count);
  }
  FrontCopy CopyFront() const { return search_->best_keeper().CopyFront(); }

  // Lets time pass without a call: leases expire, and the time limit may be reached.
  void Tick();
  bool TickIsDue() const;

  // Queues what only memory has: the reports that were answered from there, and a snapshot.
  void PrepareToUnload();
  bool CanBeUnloaded() const { return pacer_.up_to_date() && !ledger_.has_unstored_reports(); }

  // Notes that this session's calls were held up for so long, while its workers could not renew.
  void NoteStall(absl::Duration length);

  // Returns NOT_FOUND unless `uid` is empty or this session's.
  absl::Status RequireUid(const std::string& uid) const { return RequireSameUid(uid_, uid); }

  int64_t trial_count() const { return ledger_.trials(); }
  const std::string& unfinished_fork_of() const { return status_.unfinished_fork_of(); }

  WriteId last_write() const { return journal_.last_write(); }

 private:
  Session(const Environment& environment, StoreWriter& store, SessionKey key,
          const storage::Definition& definition, storage::SessionStatus status,
          std::unique_ptr<Search> search);

  // Queues a snapshot, unless the last one is up to date.
  void Checkpoint();

  absl::Status FollowEvents();
  // What the events of other servers did to trials, by their ids.
  struct FollowedTrials {
    std::set<int64_t> changed;
    std::set<int64_t> measured;
    std::set<int64_t> with_result;
  };
  absl::Status FollowTrials(const FollowedTrials& followed, const History& history);

  // Answers a repeated request from its receipt, and a new one by calling `act`.
  template <typename Response, typename Request, typename Action>
  absl::StatusOr<Response> AnswerIdempotently(const Request& request, const Action& act);
  // Returns the receipt if the request is a repeat. Refuses it if its id was used for another call.
  template <typename Request>
  absl::StatusOr<std::optional<storage::Receipt>> FindReceipt(const Request& request) const;

  // Every call that may change something goes through BeginCall, UpdateProgress and Commit, in that
  // order. BeginCall reads the clock, and adds to the elapsed time.
  void BeginCall();
  // Updates the counts, the best trial and the session's state.
  const v1::Progress& UpdateProgress();
  // Queues what changed, if anything did.
  void Commit(Change change = {}, std::optional<storage::Receipt> receipt = std::nullopt);

  // How much of the time since the last call counts as elapsed, if trials were running.
  absl::Duration BusyUntil(absl::Time now) const;

  // Notes that the current call has something to store, and gives it the next revision.
  void MarkChanged();

  // Adds the designs that `response` acknowledges as new, unless they exceed a limit.
  absl::Status QueueDesigns(const std::vector<Point>& points,
                            const v1::EnqueueTrialsResponse& response);

  // A completed or failed trial that is to be retracted.
  struct Retraction {
    storage::TrialRecord record;
    std::string reason;
  };
  using Retractions = std::map<int64_t, Retraction>;  // By the trial's id.
  // Rebuilds the search from the stored trials, so it must be the first change of its call. After
  // an error nothing has changed.
  absl::Status ApplyRetractions(Retractions retractions, const History& history);
  // Retracts an enqueued trial that is queued.
  void WithdrawDesign(int64_t id, const std::string& reason);
  // Gives the search back the evaluation that was set aside for an enqueued trial.
  void RefundDesign();
  // Carries out each ImportedTrial.retraction: on the stored trial that has the result, or else on
  // the one in `results` that the import will add.
  absl::Status RetractImported(const v1::ImportTrialsRequest& request,
                               std::vector<CheckedResult>& results);

  absl::StatusOr<v1::ImportTrialsResponse> ApplyImport(const v1::ImportTrialsRequest& request,
                                                       CheckedResults batch);
  void Apply(CheckedResults batch,
             google::protobuf::RepeatedPtrField<v1::Acknowledgement>& answers);
  void Finish(CheckedResult checked);

  absl::StatusOr<v1::ReportMeasurementsResponse> AnswerEndedTrial(
      const v1::ReportMeasurementsRequest& request);
  absl::StatusOr<v1::ReportMeasurementsResponse> ExtendAbandonedCurve(
      storage::TrialRecord record, const Measurements& measurements);
  bool ShouldStop(const v1::Trial& trial) const;
  // These load the referee and the stored curves, if they are needed and missing. They read the
  // store, so they must come before the first change of their call.
  absl::Status PrepareCurve(const v1::Trial& trial);
  absl::Status PrepareCurves(const CheckedResults& batch);

  bool LeasesMayExpire(absl::Time now) const;
  void ExpireLeases();
  void Lose(int64_t id, Ledger::Loss loss);
  // How many new points an ask for `count` trials would get from the search.
  int ProposalsNeeded(int count) const;
  void Lease(int count, const Ledger::Worker& worker, v1::TellAndAskResponse& response);
  // Returns null if there is no trial to give. If a server's limit is the reason, `response` names
  // it.
  const v1::Trial* LeaseOne(const Ledger::Worker& worker, v1::TellAndAskResponse& response);
  // Returns a new trial with its point, the derived values of that point, and its ticket.
  v1::Trial TrialAt(const Point& point) const;
  // Queues the trial of a script that seems to have died, if there is one.
  bool TakeBackOverdueTrial();
  void NoteAbandoned(int64_t id);
  void CountEndedTrial(v1::TrialState state);
  absl::Duration RetryDelay() const;

  const Environment& environment_;
  const std::string uid_;
  const absl::Duration lease_duration_;
  const bool stop_early_;
  storage::SessionStatus status_;
  std::unique_ptr<Search> search_;
  Ledger ledger_;
  Journal journal_;
  Milestones milestones_;
  CurveKeeper curves_;
  SnapshotPacer pacer_;
  const std::shared_ptr<PlanningQueue> planning_queue_ = std::make_shared<PlanningQueue>();
  KnownResults known_results_;  // Empty unless an import is going on.
  absl::Time last_import_;
  absl::Time last_stall_ = absl::InfinitePast();
  UsageShare running_trials_{environment_.usage.running_trials};
  UsageShare optimizer_bytes_{environment_.usage.optimizer_bytes};
  UsageShare unstored_reports_{environment_.usage.sessions_with_unstored_reports};

  absl::Time now_;  // The time of the current call, or else of the last one.
  // Whether the current call has changed anything. Elapsed time alone is no change.
  bool changed_ = false;
  uint32_t parent_ = 0;  // Event.parent for the current call's event.
};

}  // namespace natgrad::server
