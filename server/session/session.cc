#include "server/session/session.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <type_traits>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "core/stable_hash.h"
#include "server/session/budget.h"
#include "server/session/distribution_view.h"
#include "server/session/limits.h"

namespace natgrad::server {
namespace {

constexpr absl::Duration kShortestRetryDelay = absl::Milliseconds(5);
constexpr absl::Duration kLongestRetryDelay = absl::Seconds(1);
// Further behind than this, a snapshot is the quicker way.
constexpr int64_t kMostRevisionsToCatchUp = 2'000;
// A shorter stall leaves the elapsed time as it is, since the evaluations went on through it.
constexpr absl::Duration kLeastOutage = absl::Seconds(10);
// After so long without another, an import is over.
constexpr absl::Duration kPauseAfterImport = absl::Seconds(30);

// A receipt leaves out the points, which are large and are stored with their trials.
template <typename Response>
std::string Abridge(const Response& response) {
  return response.SerializeAsString();
}

// The points are set aside and put back, which is quicker than a copy without them.
std::string Abridge(v1::TellAndAskResponse& response) {
  std::vector<google::protobuf::Map<std::string, v1::Value>> points(response.trials_size());
  const auto swap_points = [&] {
    for (int i = 0; i < points.size(); ++i)
      response.mutable_trials(i)->mutable_params()->swap(points[i]);
  };
  swap_points();
  std::string answer = response.SerializeAsString();
  swap_points();
  return answer;
}

template <typename Response>
absl::StatusOr<Response> Unabridge(const std::string& answer, const History& history) {
  NATGRAD_ASSIGN_OR_RETURN(auto response, ParseStored<Response>(answer));
  if constexpr (std::is_same_v<Response, v1::TellAndAskResponse>) {
    for (v1::Trial& trial : *response.mutable_trials()) {
      NATGRAD_ASSIGN_OR_RETURN(const storage::TrialRecord record, history.ReadTrial(trial.id()));
      *trial.mutable_params() = record.trial().params();
    }
  }
  return response;
}

}  // namespace

Session::Session(const Environment& environment, StoreWriter& store, SessionKey key,
                 const storage::Definition& definition, storage::SessionStatus status,
                 std::unique_ptr<Search> search)
    : environment_(environment),
      uid_(UidOf(definition)),
      lease_duration_(FromProto(definition.spec().lease_duration())),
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
  status.set_paused(asked.paused());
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
  session->Begin();
  session->search_->SetBudget(asked.budget());
  session->Assess();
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
  NATGRAD_ASSIGN_OR_RETURN(const int64_t spent_ids,
                           store.FindSpentIds({environment.project, row.id}));
  SkipSpentIds(spent_ids, status);
  NATGRAD_ASSIGN_OR_RETURN(std::unique_ptr<Search> search,
                           Search::Create(definition.spec(), definition.chosen_algorithm()));
  std::unique_ptr<Session> session(
      new Session(environment, store, row.key, definition, status, std::move(search)));

  NATGRAD_ASSIGN_OR_RETURN(const std::optional<std::string> snapshot, store.FindSnapshot(row.key));
  if (snapshot) session->pacer_.NoteSnapshot(snapshot->size());
  const absl::Time start = environment.clock();
  NATGRAD_ASSIGN_OR_RETURN(const int64_t steps,
                           session->search_->Recover(snapshot, History(store, row.key)));
  session->pacer_.AddWork(steps, environment.clock() - start);

  NATGRAD_RETURN_IF_ERROR(session->journal_.Recover());
  NATGRAD_ASSIGN_OR_RETURN(const std::vector<TrialRow> open, store.ListOpenTrials(row.key));
  for (const TrialRow& trial : open) {
    NATGRAD_ASSIGN_OR_RETURN(auto record, ParseTrialRecord(trial.body));
    session->ledger_.Restore(std::move(record));
  }
  session->running_trials_.Set(session->ledger_.running());
  session->optimizer_bytes_.Set(session->search_->StateBytes());
  ++environment.usage.session_loads;
  return session;
}

bool Session::CatchUp(const Claim::Current& current) {
  absl::StatusOr<storage::SessionStatus> stored =
      ParseStored<storage::SessionStatus>(current.status.body);
  if (!stored.ok() || current.key != journal_.key()) return false;
  const int64_t behind = stored->progress().revision() - status_.progress().revision();
  const absl::Time update_time = FromProto(stored->update_time());
  // A database that was put back to an earlier state may have come to the same revision anew.
  if (behind == 0) return update_time == FromProto(status_.update_time());
  if (behind < 0 || behind > kMostRevisionsToCatchUp || !FollowEvents().ok()) return false;
  status_ = *std::move(stored);
  ledger_.SetCounts(status_);
  running_trials_.Set(ledger_.running());
  now_ = update_time;
  return true;
}

absl::Status Session::FollowEvents() {
  NATGRAD_ASSIGN_OR_RETURN(const History history, journal_.Settle());
  const absl::Time start = environment_.clock();
  std::vector<int64_t> changed;
  std::optional<uint32_t> parent;
  const auto note = [&](int64_t revision, const storage::Event& event) {
    if (!parent) parent = event.parent();
    journal_.Remember(revision, event);
    changed.insert(changed.end(), event.changed_trials().begin(), event.changed_trials().end());
  };
  NATGRAD_ASSIGN_OR_RETURN(const int64_t steps,
                           search_->Follow(history, status_.progress().revision(), note));
  if (parent != status_.update_time().nanos()) {
    return absl::AbortedError("the database was put back, and has gone on another way");
  }
  pacer_.AddWork(steps, environment_.clock() - start);
  for (size_t first = 0; first < changed.size(); first += search_->trials_per_read()) {
    const size_t last = std::min(changed.size(), first + search_->trials_per_read());
    NATGRAD_ASSIGN_OR_RETURN(History::Trials trials,
                             history.ReadTrials({changed.begin() + first, changed.begin() + last}));
    for (auto& [id, record] : trials) ledger_.Restore(std::move(record));
  }
  return absl::OkStatus();
}

template <typename Response, typename Request, typename Action>
absl::StatusOr<Response> Session::Once(const Request& request, const Action& act) {
  const std::string& id = request.request_id();
  NATGRAD_RETURN_IF_ERROR(CheckLabel("request_id", id));
  NATGRAD_ASSIGN_OR_RETURN(const std::optional<storage::Receipt> first, journal_.FindReceipt(id));
  if (first) {
    if (first->fingerprint() != ReceiptIndex::Fingerprint(request)) {
      return FieldError("request_id", absl::StrCat("\"", id, "\" was used for a different call"));
    }
    NATGRAD_ASSIGN_OR_RETURN(const History history, journal_.Settle());
    return Unabridge<Response>(first->answer(), history);
  }

  Begin();
  NATGRAD_ASSIGN_OR_RETURN(Response response, act());
  std::optional<storage::Receipt> receipt;
  if (!id.empty()) {
    receipt.emplace();
    receipt->set_request_id(id);
    receipt->set_fingerprint(ReceiptIndex::Fingerprint(request));
    receipt->set_answer(Abridge(response));
  }
  Commit({}, std::move(receipt));
  return response;
}

absl::StatusOr<v1::TellAndAskResponse> Session::TellAndAsk(const v1::TellAndAskRequest& request,
                                                           int count) {
  using Response = v1::TellAndAskResponse;
  return Once<Response>(request, [&]() -> absl::StatusOr<Response> {
    NATGRAD_RETURN_IF_ERROR(CheckLabel("worker", request.worker()));
    NATGRAD_ASSIGN_OR_RETURN(CheckedResults batch,
                             ResultChecker(*search_, ledger_, journal_, status_).Check(request));
    Response response;
    Apply(std::move(batch), *response.mutable_acknowledgements());
    if (count > 0) Lease(count, {request.worker(), request.renews()}, response);
    *response.mutable_progress() = Assess();
    return response;
  });
}

absl::StatusOr<v1::RenewLeasesResponse> Session::Renew(const v1::RenewLeasesRequest& request) {
  if (request.leases().empty()) return FieldError("leases", "is required");
  NATGRAD_RETURN_IF_ERROR(CheckSize("leases", request.leases_size(), kMaxBatch, "leases"));
  Begin();
  v1::RenewLeasesResponse response;
  for (const v1::Lease& lease : request.leases()) {
    if (!ledger_.Renew(lease, now_)) response.add_lost_trial_ids(lease.trial_id());
  }
  *response.mutable_progress() = Assess();
  Commit();
  return response;
}

absl::StatusOr<v1::ReleaseLeasesResponse> Session::Release(
    const v1::ReleaseLeasesRequest& request) {
  using Response = v1::ReleaseLeasesResponse;
  return Once<Response>(request, [&]() -> absl::StatusOr<Response> {
    NATGRAD_RETURN_IF_ERROR(CheckName("worker", request.worker()));
    Response response;
    for (const int64_t id : ledger_.HeldBy(request.worker())) {
      Lose(id, Ledger::Loss::kWorkerRestarted);
      response.add_trial_ids(id);
    }
    Assess();
    return response;
  });
}

absl::StatusOr<v1::ImportTrialsResponse> Session::Import(const v1::ImportTrialsRequest& request) {
  using Response = v1::ImportTrialsResponse;
  return Once<Response>(request, [&]() -> absl::StatusOr<Response> {
    last_import_ = now_;
    NATGRAD_ASSIGN_OR_RETURN(
        CheckedResults batch,
        ResultChecker(*search_, ledger_, journal_, status_).Check(request, known_results_));
    if (ledger_.trials() == 0) {
      // The trials may come from a session with this seed, whose points would be drawn again.
      search_->Reseed(StableHash(batch.results.back().point));
      search_->SetBudget(status_.budget());
    }
    Response response;
    Apply(std::move(batch), *response.mutable_acknowledgements());
    *response.mutable_progress() = Assess();
    return response;
  });
}

absl::StatusOr<storage::SessionStatus> Session::Update(const v1::UpdateSessionRequest& request) {
  using Response = storage::SessionStatus;
  return Once<Response>(request, [&]() -> absl::StatusOr<Response> {
    NATGRAD_ASSIGN_OR_RETURN(storage::SessionStatus updated, Updated(status_, request));
    if (updated.budget().max_evaluations() != status_.budget().max_evaluations()) {
      search_->SetBudget(updated.budget());
    }
    status_ = std::move(updated);
    NoteChange();
    Assess();
    return status_;
  });
}

v1::Distribution Session::Describe() const {
  return ViewDistribution(search_->optimizer().Describe(), search_->codec(), search_->goal());
}

std::optional<ModelView> Session::Model() const {
  std::optional<LearnedModel> model = search_->optimizer().Describe().model;
  if (!model) return std::nullopt;
  return ModelView(*std::move(model), search_->codec(), search_->goal());
}

absl::Status Session::RequireUid(const std::string& uid) const {
  if (uid.empty() || uid == uid_) return absl::OkStatus();
  return FieldError("session_uid", "the session was deleted, and another now has its name",
                    absl::StatusCode::kNotFound);
}

// Clients renew after a third of a lease, so they outlast a stall of another third.
void Session::NoteStall(absl::Duration length) {
  if (length >= std::max(lease_duration_ / 3, Clock::kLeastStall)) {
    last_stall_ = environment_.clock();
  }
}

void Session::Tick() {
  Begin();
  if (now_ > last_import_ + kPauseAfterImport) known_results_ = {};
  ExpireLeases();
  Assess();
  Commit();
}

bool Session::TickIsDue() const {
  const absl::Time now = environment_.clock();
  if (ledger_.running() == 0) return false;
  if (ledger_.next_expiry() <= now && LeasesMayExpire(now)) return true;
  if (ledger_.HasOverlongLease(now)) return true;
  const v1::Budget& budget = status_.budget();
  return budget.has_max_duration() && status_.progress().state() != v1::SESSION_STATE_STOPPED &&
         FromProto(status_.progress().elapsed()) + BusyUntil(now) >=
             FromProto(budget.max_duration());
}

void Session::Checkpoint() {
  if (!CheckpointIsDue()) return;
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

void Session::Begin() {
  const absl::Time now = environment_.clock();
  if (ledger_.running() > 0) {
    v1::Progress& progress = *status_.mutable_progress();
    *progress.mutable_elapsed() = ToProto(FromProto(progress.elapsed()) + BusyUntil(now));
  }
  now_ = now;
}

absl::Duration Session::BusyUntil(absl::Time now) const {
  // After a longer silence the workers are taken to be gone.
  return std::clamp(now - std::max(now_, environment_.clock.LastStall(kLeastOutage)),
                    absl::ZeroDuration(), ledger_.usual_silence());
}

const v1::Progress& Session::Assess() {
  v1::Progress& progress = *status_.mutable_progress();
  const v1::SessionState before = progress.state();
  ledger_.ReportCounts(status_);
  running_trials_.Set(progress.running());
  search_->Review(status_);
  DecideState(search_->goal(), search_->optimizer().Converged(), status_);
  if (progress.state() != before && progress.state() == v1::SESSION_STATE_STOPPED) {
    spdlog::info("the session stopped: {}", progress.stop_message());
    milestones_.NoteMoment(ledger_.results(), *search_);
  }
  if (progress.state() != before || ledger_.has_changes() || search_->has_steps()) NoteChange();
  return progress;
}

void Session::NoteChange() {
  if (std::exchange(changed_, true)) return;
  status_.mutable_progress()->set_revision(status_.progress().revision() + 1);
  parent_ = status_.update_time().nanos();
  *status_.mutable_update_time() = ToProto(now_);
}

void Session::Commit(Change change, std::optional<storage::Receipt> receipt) {
  if (!std::exchange(changed_, false)) return;
  storage::Event event = search_->TakeSteps();
  event.set_parent(parent_);
  if (receipt) *event.mutable_receipt() = *std::move(receipt);
  change.trials = ledger_.TakeChanges();
  change.milestones = milestones_.Take();
  for (const TrialRow& trial : change.trials) event.add_changed_trials(trial.id);
  journal_.Append(std::move(change), status_, event);
  pacer_.AddWork(event.steps_size(), environment_.clock() - now_);
  if (pacer_.due()) Checkpoint();
}

void Session::Apply(CheckedResults batch,
                    google::protobuf::RepeatedPtrField<v1::Acknowledgement>& answers) {
  if (batch.told_constraints) status_.set_told_constraints(*batch.told_constraints);
  const int64_t results = ledger_.results();
  for (CheckedResult& checked : batch.results) {
    const v1::Trial& trial = checked.record.trial();
    v1::Acknowledgement& answer = *answers.Add();
    answer.set_trial_id(trial.id());
    answer.set_state(trial.state());
    answer.set_repeated(checked.effect == CheckedResult::Effect::kNone);
    answer.set_note(checked.note);
    if (checked.effect == CheckedResult::Effect::kInterrupt) {
      answer.set_state(ledger_.Interrupt(trial.id(), trial.reason(), checked.killed, now_));
      if (answer.state() == v1::TRIAL_STATE_ABANDONED) search_->Withdraw(trial.id());
    } else if (checked.effect == CheckedResult::Effect::kFinish) {
      Finish(std::move(checked));
    }
    if (!answer.repeated()) NoteEnd(answer.state());
  }
  if (Milestones::MomentIsDue(results, ledger_.results())) {
    milestones_.NoteMoment(ledger_.results(), *search_);
  }
}

void Session::Finish(CheckedResult checked) {
  if (const storage::TrialRecord* open = ledger_.FindOpen(checked.record.trial().id())) {
    checked.point = search_->codec().Decode(open->trial().params()).value();  // It was checked.
  }
  const std::optional<Incumbent::Best> before = search_->best();
  search_->Observe(checked.record.trial(), checked.point);
  ledger_.Finish(std::move(checked.record), checked.previous_state, now_);
  const std::optional<Incumbent::Best> best = search_->best();
  if (!best || (before && before->id == best->id && before->value == best->value)) return;
  v1::Improvement improvement;
  improvement.set_results(ledger_.results());
  *improvement.mutable_elapsed() = status_.progress().elapsed();
  improvement.set_trial_id(best->id);
  improvement.set_value(search_->goal().Orient(best->value));
  milestones_.NoteImprovement(std::move(improvement));
}

void Session::NoteEnd(v1::TrialState state) {
  Usage& usage = environment_.usage;
  if (state == v1::TRIAL_STATE_COMPLETED) ++usage.completed_trials;
  if (state == v1::TRIAL_STATE_FAILED) ++usage.failed_trials;
  if (state == v1::TRIAL_STATE_ABANDONED) ++usage.abandoned_trials;
}

// No worker could renew while the server, its store or this session stood still, or within a jump
// of the clock. So each gets a full lease from then on.
bool Session::LeasesMayExpire(absl::Time now) const {
  const absl::Time server_stall = environment_.clock.LastStall(lease_duration_ / 3);
  const bool clock_was_set_back = last_stall_ > now;
  return now >= server_stall + lease_duration_ &&
         (clock_was_set_back || now >= last_stall_ + lease_duration_);
}

void Session::ExpireLeases() {
  ledger_.ShortenOverlongLeases(now_);
  if (ledger_.next_expiry() > now_ || !LeasesMayExpire(now_)) return;
  const std::vector<int64_t> expired = ledger_.Expired(now_);
  for (const int64_t id : expired) Lose(id, Ledger::Loss::kLeaseExpired);
  spdlog::warn("leases expired: {}", expired.size());
}

bool Session::TakeBackOverdueTrial() {
  const std::optional<int64_t> overdue = ledger_.Overdue(now_);
  if (!overdue) return false;
  Lose(*overdue, Ledger::Loss::kLeaseExpired);
  return true;
}

void Session::Lose(int64_t id, Ledger::Loss loss) {
  if (loss == Ledger::Loss::kLeaseExpired) ++environment_.usage.expired_leases;
  if (ledger_.Lose(id, loss, now_) != v1::TRIAL_STATE_ABANDONED) return;
  search_->Withdraw(id);
  NoteEnd(v1::TRIAL_STATE_ABANDONED);
}

void Session::Lease(int count, const Ledger::Worker& worker, v1::TellAndAskResponse& response) {
  ExpireLeases();
  *response.mutable_lease_duration() = ToProto(lease_duration_);
  const bool active = Assess().state() == v1::SESSION_STATE_ACTIVE;
  size_t bytes = 0;
  while (active && response.trials_size() < count) {
    const v1::Trial* trial = LeaseOne(worker, response);
    if (trial == nullptr && response.trials().empty() && TakeBackOverdueTrial()) {
      Assess();
      response.clear_limit_reached();
      trial = LeaseOne(worker, response);
    }
    if (trial == nullptr) break;
    *response.add_trials() = *trial;
    // The next trial will be about as large as this one.
    const size_t size = trial->ByteSizeLong();
    bytes += size;
    if (bytes + size > kMaxPageBytes) break;
  }
  if (response.trials().empty() && Assess().state() != v1::SESSION_STATE_STOPPED) {
    *response.mutable_retry_delay() =
        ToProto(response.limit_reached().empty() ? RetryDelay() : kLongestRetryDelay);
  }
}

const v1::Trial* Session::LeaseOne(const Ledger::Worker& worker, v1::TellAndAskResponse& response) {
  const v1::Budget& budget = status_.budget();
  if (budget.has_max_evaluations() &&
      ledger_.evaluations() + ledger_.running() >= budget.max_evaluations()) {
    return nullptr;
  }
  const auto at_limit = [&](std::string limit) {
    ++environment_.usage.asks_at_limit;
    response.set_limit_reached(std::move(limit));
    return nullptr;
  };
  // Assess gives the place back if no trial takes it.
  if (const int64_t limit = environment_.limits.running_trials; !running_trials_.TryAdd(limit)) {
    return at_limit(absl::StrCat("the project is at its limit of ", limit, " running trials"));
  }
  if (const v1::Trial* queued = ledger_.LeaseQueued(worker, now_)) return queued;
  if (budget.has_max_evaluations() &&
      ledger_.evaluations() + ledger_.open() >= budget.max_evaluations()) {
    return nullptr;  // The rest of the budget is for queued trials.
  }
  if (ledger_.open() >= kMaxOpenTrials ||
      ledger_.open() * search_->codec().space().size() >= kMaxOpenVariables) {
    return at_limit(
        absl::StrCat("the session is at its limit of ", ledger_.open(), " open trials"));
  }
  const std::optional<Point> point = search_->Propose(ledger_.next_id());
  if (!point) return nullptr;
  v1::Trial trial;
  search_->codec().Encode(*point, *trial.mutable_params());
  const uint64_t ticket = CombineHash(StableHash(uid_), StableHash(*point));
  trial.set_ticket(absl::StrCat(absl::Hex(ticket, absl::kZeroPad16)));
  return &ledger_.LeaseNew(std::move(trial), worker, now_);
}

// A waiting worker loses about a twentieth of an evaluation, and slow sessions are seldom polled.
absl::Duration Session::RetryDelay() const {
  const v1::Progress& progress = status_.progress();
  if (status_.paused()) return kLongestRetryDelay;
  const absl::Duration typical = ledger_.typical_duration().value_or(FromProto(progress.elapsed()));
  return std::clamp(typical / 10, kShortestRetryDelay, kLongestRetryDelay);
}

}  // namespace natgrad::server
