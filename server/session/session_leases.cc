// The part of Session that hands out trials, renews their leases and takes them back.
#include <spdlog/spdlog.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "core/support/stable_hash.h"
#include "server/session/progress/budget.h"
#include "server/session/progress/progress_recorder.h"
#include "server/session/session.h"
#include "server/session/session_receipts.h"
#include "server/spec/limits.h"
#include "server/spec/results/derived_metrics.h"

namespace natgrad::server {
namespace {

// These trade a waiting worker's idle time against calls to the server, and were not tuned.
constexpr absl::Duration kShortestRetryDelay = absl::Milliseconds(5);
constexpr absl::Duration kLongestRetryDelay = absl::Seconds(1);

}  // namespace

// The count may be wrong where LeaseOne meets a rarer limit, or passes over a queued trial. Then a
// part of the plan goes unused, or the search computes the missing part under the lock.
int Session::ProposalsNeeded(int count) const {
  if (status_.progress().state() != v1::SESSION_STATE_ACTIVE || HasStalled(status_)) return 0;
  const int64_t places = environment_.limits.running_trials - environment_.usage.running_trials;
  const int64_t queued = ledger_.open() - ledger_.running();
  int64_t needed = std::max<int64_t>(std::min<int64_t>(count, places), 0) - queued;
  needed = std::min<int64_t>(needed, kMaxOpenTrials - ledger_.open());
  if (const v1::Budget& budget = status_.budget(); budget.has_max_evaluations()) {
    needed = std::min(needed, budget.max_evaluations() - ledger_.evaluations() - ledger_.open());
  }
  return static_cast<int>(std::max<int64_t>(needed, 0));
}

// The progress must be up to date.
void Session::Lease(int count, const Ledger::Worker& worker, v1::TellAndAskResponse& response) {
  *response.mutable_lease_duration() = ToProto(lease_duration_);
  const bool active = status_.progress().state() == v1::SESSION_STATE_ACTIVE;
  size_t bytes = 0;
  while (active && response.trials_size() < count) {
    const v1::Trial* trial = LeaseOne(worker, response);
    if (trial == nullptr && response.trials().empty() && TakeBackOverdueTrial()) {
      UpdateProgress();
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
  if (response.trials().empty() && UpdateProgress().state() != v1::SESSION_STATE_STOPPED) {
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
  // This reserves a place in the project's quota. UpdateProgress gives it back if no trial takes
  // it.
  if (const int64_t limit = environment_.limits.running_trials; !running_trials_.TryAdd(limit)) {
    return at_limit(absl::StrCat("the project is at its limit of ", limit, " running trials"));
  }
  // What is left of the budget once all open trials have ended.
  const int64_t unclaimed = budget.has_max_evaluations()
                                ? budget.max_evaluations() - ledger_.evaluations() - ledger_.open()
                                : INT64_MAX;
  if (const v1::Trial* queued = ledger_.LeaseQueued(worker, unclaimed >= 0, now_)) return queued;
  // A stalled session is active only for the sake of its enqueued trials.
  if (unclaimed <= 0 || HasStalled(status_)) return nullptr;
  if (ledger_.open() >= kMaxOpenTrials ||
      ledger_.open() * search_->codec().space().size() >= kMaxOpenVariables) {
    return at_limit(
        absl::StrCat("the session is at its limit of ", ledger_.open(), " open trials"));
  }
  if (ledger_.open_point_bytes() >= kMaxOpenPointBytes) {
    return at_limit(absl::StrCat("the session's open trials are at their limit of ",
                                 kMaxOpenPointBytes / 1'000'000,
                                 " MB of points; it gives more as results are told"));
  }
  const std::optional<Point> point = search_->Propose(ledger_.next_id());
  if (!point) return nullptr;
  return &ledger_.LeaseNew(TrialAt(*point), worker, now_);
}

v1::Trial Session::TrialAt(const Point& point) const {
  v1::Trial trial;
  search_->codec().Encode(point, *trial.mutable_params());
  DeriveFromParameters(search_->codec().space(), point, *trial.mutable_derived());
  const uint64_t ticket = CombineHash(StableHash(uid_), StableHash(point));
  trial.set_ticket(absl::StrCat(absl::Hex(ticket, absl::kZeroPad16)));
  return trial;
}

// Polling ten times in a typical evaluation costs a waiting worker a twentieth of one on average,
// and keeps slow sessions from being polled often.
absl::Duration Session::RetryDelay() const {
  const v1::Progress& progress = status_.progress();
  if (status_.paused()) return kLongestRetryDelay;
  const absl::Duration typical = ledger_.typical_duration().value_or(FromProto(progress.elapsed()));
  return std::clamp(typical / 10, kShortestRetryDelay, kLongestRetryDelay);
}

absl::StatusOr<v1::RenewLeasesResponse> Session::Renew(const v1::RenewLeasesRequest& request) {
  if (request.leases().empty()) return FieldError("leases", "is required");
  NATGRAD_RETURN_IF_ERROR(CheckSize("leases", request.leases_size(), kMaxBatch, "leases"));
  BeginCall();
  v1::RenewLeasesResponse response;
  for (const v1::Lease& lease : request.leases()) {
    if (!ledger_.Renew(lease, now_)) response.add_lost_trial_ids(lease.trial_id());
  }
  *response.mutable_progress() = UpdateProgress();
  Commit();
  return response;
}

absl::StatusOr<v1::ReleaseLeasesResponse> Session::Release(
    const v1::ReleaseLeasesRequest& request) {
  using Response = v1::ReleaseLeasesResponse;
  return AnswerIdempotently<Response>(request, [&]() -> absl::StatusOr<Response> {
    NATGRAD_RETURN_IF_ERROR(CheckName("worker", request.worker()));
    Response response;
    for (const int64_t id : ledger_.HeldBy(request.worker())) {
      Lose(id, Ledger::Loss::kWorkerRestarted);
      response.add_trial_ids(id);
    }
    UpdateProgress();
    return response;
  });
}

// Clients renew after a third of a lease, so they outlast a stall of another third.
void Session::NoteStall(absl::Duration length) {
  if (length >= std::max(lease_duration_ / 3, Clock::kLeastStall)) {
    last_stall_ = environment_.clock();
  }
}

// No worker could renew while the server, its store or this session stood still, or across a jump
// of the clock. So no lease expires until a full lease duration after the last such stall.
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
  curves_.Forget(id);
  if (ledger_.Lose(id, loss, now_) != v1::TRIAL_STATE_ABANDONED) return;
  NoteAbandoned(id);
  CountEndedTrial(v1::TRIAL_STATE_ABANDONED);
}

void Session::NoteAbandoned(int64_t id) {
  search_->Withdraw(id);
  CountStalledEvaluation(status_);
}

}  // namespace natgrad::server
