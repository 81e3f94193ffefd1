// The part of Session that creates it, loads it from the store, catches up with other servers and
// takes snapshots.
#include <spdlog/spdlog.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "server/records/nearest_trial.h"
#include "server/session/session.h"
#include "server/spec/limits.h"

namespace natgrad::server {
namespace {

// A replica that is further behind loads the snapshot instead of replaying events. The count was
// not tuned.
constexpr int64_t kMostRevisionsToCatchUp = 2'000;

}  // namespace

Session::Session(const Environment& environment, StoreWriter& store, SessionKey key,
                 const storage::Definition& definition, storage::SessionStatus status,
                 std::unique_ptr<Search> search)
    : environment_(environment),
      uid_(UidOf(definition)),
      lease_duration_(FromProto(definition.spec().lease_duration())),
      stop_early_(definition.spec().stop_early()),
      status_(std::move(status)),
      search_(std::move(search)),
      ledger_(definition.spec(), status_),
      journal_(store, key),
      now_(FromProto(status_.update_time())) {}

absl::StatusOr<std::unique_ptr<Session>> Session::Create(const Environment& environment,
                                                         StoreWriter& store, SessionKey key,
                                                         const v1::Session& asked) {
  const v1::Spec& spec = asked.spec();
  NATGRAD_ASSIGN_OR_RETURN(std::unique_ptr<Search> search, Search::Create(spec, spec.algorithm()));
  storage::Definition definition;
  *definition.mutable_spec() = spec;
  definition.set_chosen_algorithm(search->algorithm());
  *definition.mutable_create_time() = ToProto(environment.clock());
  definition.set_salt(key);

  storage::SessionStatus status;
  *status.mutable_budget() = asked.budget();
  *status.mutable_declared_budget() = asked.budget();
  if (asked.has_function()) *status.mutable_function() = asked.function();
  *status.mutable_labels() = asked.labels();
  status.set_paused(asked.paused());
  status.set_unfinished_fork_of(asked.unfinished_fork_of());
  NATGRAD_ASSIGN_OR_RETURN(const int64_t spent_ids,
                           store.FindSpentIds({environment.project, asked.id()}));
  SkipSpentIds(spent_ids, status);
  std::unique_ptr<Session> session(
      new Session(environment, store, key, definition, std::move(status), std::move(search)));
  const int64_t bytes = session->search_->StateBytes();
  session->optimizer_bytes_.Set(bytes);
  if (environment.usage.optimizer_bytes > environment.limits.optimizer_bytes) {
    return absl::ResourceExhaustedError(absl::StrCat(
        "its optimizer needs ", bytes, " bytes, and the project's limit of ",
        environment.limits.optimizer_bytes,
        " has no room for that; choose a lighter algorithm, or raise --max-optimizer-memory"));
  }
  session->BeginCall();
  session->search_->SetBudget(session->status_);
  session->UpdateProgress();
  session->Commit({.creation = Change::Creation{{environment.project, asked.id()},
                                                definition.SerializeAsString()}});
  return session;
}

absl::StatusOr<std::unique_ptr<Session>> Session::Load(const Environment& environment,
                                                       StoreWriter& store, const SessionRow& row) {
  NATGRAD_ASSIGN_OR_RETURN(const auto definition, ParseStored<storage::Definition>(row.definition));
  NATGRAD_ASSIGN_OR_RETURN(auto status, ParseStored<storage::SessionStatus>(row.status.body));
  NATGRAD_RETURN_IF_ERROR(RequireKnownFields(definition));
  NATGRAD_RETURN_IF_ERROR(RequireKnownFields(status.budget()));
  NATGRAD_RETURN_IF_ERROR(
      AddMissingLimitRecord(definition.spec(), History(store, row.key), status));
  NATGRAD_ASSIGN_OR_RETURN(const int64_t spent_ids,
                           store.FindSpentIds({environment.project, row.id}));
  SkipSpentIds(spent_ids, status);
  NATGRAD_ASSIGN_OR_RETURN(std::unique_ptr<Search> search,
                           Search::Create(definition.spec(), definition.chosen_algorithm()));
  std::unique_ptr<Session> session(
      new Session(environment, store, row.key, definition, status, std::move(search)));

  NATGRAD_ASSIGN_OR_RETURN(std::optional<std::string> snapshot, store.FindSnapshot(row.key));
  if (snapshot) session->pacer_.NoteSnapshot(snapshot->size());
  const absl::Time start = environment.clock();
  NATGRAD_ASSIGN_OR_RETURN(const int64_t steps,
                           session->search_->Recover(std::move(snapshot), History(store, row.key)));
  session->pacer_.AddWork(steps, environment.clock() - start);

  NATGRAD_RETURN_IF_ERROR(session->journal_.Recover());
  NATGRAD_ASSIGN_OR_RETURN(std::vector<TrialRow> open, store.ListOpenTrials(row.key));
  for (TrialRow& trial : open) {
    // Each row is freed once it is read, so that the points are not all held twice.
    const std::string body = std::move(trial.body);
    NATGRAD_ASSIGN_OR_RETURN(auto record, ParseTrialRecord(body));
    session->ledger_.Restore(std::move(record));
  }
  session->running_trials_.Set(session->ledger_.running());
  session->optimizer_bytes_.Set(session->search_->StateBytes());
  ++environment.usage.session_loads;
  return session;
}

bool Session::CatchUp(const SessionTransaction::LockedRow& current) {
  absl::StatusOr<storage::SessionStatus> stored =
      ParseStored<storage::SessionStatus>(current.status.body);
  if (!stored.ok() || current.key != journal_.key()) return false;
  const int64_t behind = stored->progress().revision() - status_.progress().revision();
  const absl::Time update_time = FromProto(stored->update_time());
  // A database that was restored to an earlier state may have reached the same revision again.
  if (behind == 0) return update_time == FromProto(status_.update_time());
  if (behind < 0 || behind > kMostRevisionsToCatchUp || !FollowEvents().ok()) return false;
  status_ = *std::move(stored);
  ledger_.SetCounts(status_);
  running_trials_.Set(ledger_.running());
  unstored_reports_.Set(ledger_.has_unstored_reports() ? 1 : 0);
  now_ = update_time;
  return true;
}

absl::Status Session::FollowEvents() {
  NATGRAD_ASSIGN_OR_RETURN(const History history, journal_.AwaitHistory());
  const absl::Time start = environment_.clock();
  FollowedTrials followed;
  std::optional<uint32_t> parent;
  const auto note = [&](int64_t revision, const storage::Event& event) {
    if (!parent) parent = event.parent();
    journal_.Remember(revision, event);
    followed.changed.insert(event.changed_trials().begin(), event.changed_trials().end());
    followed.measured.insert(event.measured_trials().begin(), event.measured_trials().end());
    for (const storage::Step& step : event.steps()) {
      if (step.has_observed()) followed.with_result.insert(step.observed());
      // A referee cannot forget a result, so a new one is loaded when it is next needed.
      if (step.has_retracted()) curves_ = {};
    }
  };
  NATGRAD_ASSIGN_OR_RETURN(const int64_t steps,
                           search_->Follow(history, status_.progress().revision(), note));
  if (parent != status_.update_time().nanos()) {
    return absl::AbortedError("the database was put back, and has gone on another way");
  }
  pacer_.AddWork(steps, environment_.clock() - start);
  return FollowTrials(followed, history);
}

absl::Status Session::FollowTrials(const FollowedTrials& followed, const History& history) {
  const std::vector<int64_t> changed(followed.changed.begin(), followed.changed.end());
  for (size_t first = 0; first < changed.size(); first += search_->trials_per_read()) {
    const size_t last = std::min(changed.size(), first + search_->trials_per_read());
    NATGRAD_ASSIGN_OR_RETURN(History::Trials trials,
                             history.ReadTrials({changed.begin() + first, changed.begin() + last}));
    for (size_t i = first; i < last; ++i) {
      storage::TrialRecord& record = trials.at(changed[i]);
      if (curves_.has_referee() && followed.with_result.contains(changed[i])) {
        NATGRAD_RETURN_IF_ERROR(curves_.ReadEnded(record.trial(), history));
      } else {
        curves_.Follow(record.trial());
      }
      ledger_.Restore(std::move(record));
    }
  }
  if (!curves_.has_referee()) return absl::OkStatus();
  for (const int64_t id : followed.measured) {
    const storage::TrialRecord* open = ledger_.FindOpen(id);
    if (open == nullptr || open->trial().state() != v1::TRIAL_STATE_RUNNING) continue;
    NATGRAD_RETURN_IF_ERROR(curves_.Read(open->trial(), history));
  }
  return absl::OkStatus();
}

void Session::PrepareToUnload() {
  StoreReports();
  Checkpoint();
}

void Session::Checkpoint() {
  if (pacer_.up_to_date()) return;
  const size_t bytes = search_->StateBytes();
  pacer_.NoteSnapshot(bytes);
  optimizer_bytes_.Set(bytes);
  if (bytes > kMaxSnapshotBytes) {
    spdlog::warn("the optimizer's {} bytes are too many for a snapshot, so its next load is slow",
                 bytes);
    return;
  }
  journal_.AppendSnapshot(search_->Snapshot(status_.progress().revision()));
}

}  // namespace natgrad::server
