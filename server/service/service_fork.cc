// The part of Service that serves ForkSession.
#include <chrono>
#include <functional>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/retry_hint.h"
#include "base/status_macros.h"
#include "server/query/session_view.h"
#include "server/records/history.h"
#include "server/service/fork_changes.h"
#include "server/service/fork_designs.h"
#include "server/service/fork_judge.h"
#include "server/service/fork_source.h"
#include "server/service/fork_target.h"
#include "server/service/service.h"
#include "server/spec/limits.h"
#include "server/spec/spec.h"

namespace natgrad::server {
namespace {

// A choice that was not tuned. Most forks are small, and have ended by then.
constexpr std::chrono::milliseconds kRetryDelayForForks(100);

absl::Status TooManyForks() {
  return WithRetryHint(absl::ResourceExhaustedError(absl::StrCat("the project is at its limit of ",
                                                                 kMaxForks, " forks at a time")),
                       kRetryDelayForForks);
}

// What a fork needs to know of its source, besides the trials.
struct SourceRecord {
  SessionKey key = 0;
  // Only the spec, the budget, the labels and the function.
  v1::Session session;
  std::optional<int> told_constraints;
  std::optional<v1::Trial> best_trial;
};

absl::StatusOr<SourceRecord> ReadSource(StoreReader& store, const SessionName& name,
                                        const std::string& uid) {
  NATGRAD_RETURN_IF_ERROR(CheckName("source_id", name.id));
  NATGRAD_ASSIGN_OR_RETURN(const std::optional<SessionRow> row, store.FindSession(name));
  if (!row) {
    return FieldError("source_id", absl::StrCat("there is no session \"", name.id, "\""),
                      absl::StatusCode::kNotFound);
  }
  NATGRAD_ASSIGN_OR_RETURN(const auto definition,
                           ParseStored<storage::Definition>(row->definition));
  NATGRAD_ASSIGN_OR_RETURN(const auto status,
                           ParseStored<storage::SessionStatus>(row->status.body));
  if (!uid.empty() && uid != UidOf(definition)) {
    return FieldError("source_uid", "the session was deleted, and another now has its name",
                      absl::StatusCode::kNotFound);
  }
  // Its own fork would pass for whole, and workers would pay again for the missing results.
  if (!status.unfinished_fork_of().empty()) {
    return FieldError("source_id",
                      absl::StrCat("the fork of \"", status.unfinished_fork_of(), "\" into \"",
                                   name.id, "\" is not finished. Repeat that fork first, or ",
                                   "resume the session to go on without the remaining results"),
                      absl::StatusCode::kFailedPrecondition);
  }
  NATGRAD_RETURN_IF_ERROR(RequireKnownFields(definition));
  NATGRAD_RETURN_IF_ERROR(RequireKnownFields(status.budget()));
  SourceRecord source{.key = row->key};
  *source.session.mutable_spec() = definition.spec();
  *source.session.mutable_budget() = status.budget();
  *source.session.mutable_labels() = status.labels();
  if (status.has_function()) *source.session.mutable_function() = status.function();
  if (status.has_told_constraints()) source.told_constraints = status.told_constraints();
  if (const int64_t best_id = status.progress().best_trial_id(); best_id != 0) {
    absl::StatusOr<storage::TrialRecord> best = History(store, row->key).ReadTrial(best_id);
    // If the session was deleted meanwhile, ForkSource says so.
    if (!absl::IsNotFound(best.status())) NATGRAD_RETURN_IF_ERROR(best.status());
    if (best.ok()) source.best_trial = std::move(*best->mutable_trial());
  }
  return source;
}

// The session that the request asks for, as it is to be created.
absl::StatusOr<v1::Session> SessionToCreate(const v1::ForkSessionRequest& request,
                                            const v1::Session& source) {
  if (!request.has_session() && !request.has_changes()) {
    return FieldError("changes", "or session is required");
  }
  absl::StatusOr<v1::Session> session = request.session();
  if (request.has_changes()) session = ApplyChanges(source, request.changes());
  if (!session.ok()) return Within("changes", session.status());
  const char* id_field = request.has_changes() ? "changes.id" : "session.id";
  NATGRAD_RETURN_IF_ERROR(CheckName(id_field, session->id()));
  if (session->id() == request.source_id()) {
    return FieldError(
        id_field, absl::StrCat("the new session needs another name than \"", session->id(), "\""));
  }
  // The results come from the source's simulator, so a run on the fork must notice another one.
  if (!session->has_function() && source.has_function()) {
    *session->mutable_function() = source.function();
  }
  if (session->labels().empty()) *session->mutable_labels() = source.labels();
  // A worker that came before the last result would pay again for points that are still to come.
  session->set_paused(true);
  session->set_unfinished_fork_of(request.source_id());
  return session;
}

// The lengths that the copied results must have: those of the new session, if it has any yet.
absl::StatusOr<ToldLengths> LengthsForCopies(StoreReader& store, const SessionName& new_name,
                                             const SourceRecord& source) {
  ToldLengths lengths{.constraints = source.told_constraints};
  NATGRAD_ASSIGN_OR_RETURN(const std::optional<SessionRow> row, store.FindSession(new_name));
  if (!row) return lengths;
  NATGRAD_ASSIGN_OR_RETURN(const auto status,
                           ParseStored<storage::SessionStatus>(row->status.body));
  if (status.has_told_constraints()) lengths.constraints = status.told_constraints();
  lengths.residuals = status.told_residuals();
  return lengths;
}

absl::Status CopyAll(std::vector<TrialCopy> batch, ForkSource& source, ForkTarget& target) {
  while (!batch.empty()) {
    NATGRAD_RETURN_IF_ERROR(target.Merge(std::move(batch)));
    NATGRAD_ASSIGN_OR_RETURN(batch, source.NextBatch());
  }
  source.Revisit(target.TakeSetAside());
  while (true) {
    NATGRAD_ASSIGN_OR_RETURN(batch, source.NextBatch());
    if (batch.empty()) return absl::OkStatus();
    NATGRAD_RETURN_IF_ERROR(target.ImportIfMissing(std::move(batch)));
  }
}

// Ends the pause that the fork began with, unless somebody has paused or resumed the session since.
absl::Status FinishFork(const v1::ForkSessionRequest& request, Session& session) {
  if (session.unfinished_fork_of() != request.source_id()) return absl::OkStatus();
  v1::UpdateSessionRequest update;
  update.mutable_session()->set_paused(request.session().paused());
  update.mutable_update_mask()->add_paths("paused");
  return session.Update(update).status();
}

absl::Status RecordFunction(const v1::Function& function, Session& session) {
  v1::UpdateSessionRequest update;
  *update.mutable_session()->mutable_function() = function;
  update.mutable_update_mask()->add_paths("function");
  return session.Update(update).status();
}

}  // namespace

absl::StatusOr<v1::ForkSessionResponse> Service::ForkSession(const v1::ForkSessionRequest& request,
                                                             const StopCheck& stop_check) {
  const absl::Cleanup leave = [this] { --forks_; };
  if (++forks_ > kMaxForks) return TooManyForks();

  // Everything that can refuse the fork, up to reading the first batch, comes before the creation.
  NATGRAD_ASSIGN_OR_RETURN(const SourceRecord record,
                           ReadSource(store_, Named(request.source_id()), request.source_uid()));
  NATGRAD_ASSIGN_OR_RETURN(v1::Session asked, SessionToCreate(request, record.session));
  const absl::StatusOr<v1::Spec> spec = CompleteSpec(asked.spec(), /*default_seed=*/0);
  if (!spec.ok()) return Within("session.spec", spec.status());
  NATGRAD_ASSIGN_OR_RETURN(const ToldLengths lengths,
                           LengthsForCopies(store_, Named(asked.id()), record));
  absl::StatusOr<ForkJudge> judge =
      ForkJudge::Create(record.session.spec(), *spec, lengths, record.best_trial);
  if (!judge.ok()) return Within("session.spec", judge.status());
  const StopCheck also_at_shutdown = [&] {
    return streams_.shutting_down ? absl::UnavailableError("the server is stopping") : stop_check();
  };
  NATGRAD_ASSIGN_OR_RETURN(ForkSource source,
                           ForkSource::Open(store_, record.key, *judge, also_at_shutdown));
  NATGRAD_ASSIGN_OR_RETURN(std::vector<TrialCopy> first_batch, source.NextBatch());

  NATGRAD_ASSIGN_OR_RETURN(const SessionRow row, CreateOrOpen(asked));
  NATGRAD_ASSIGN_OR_RETURN(const v1::Session created, ViewSession(store_, row));
  const ForkTarget::WithLock with_lock = [&](const std::function<absl::Status(Session&)>& act) {
    return WithSessionLocked(created.id(), created.uid(), act);
  };
  // A repeated fork keeps the function that a run has recorded since.
  if (asked.has_function() && !created.has_function()) {
    NATGRAD_RETURN_IF_ERROR(with_lock(std::bind_front(RecordFunction, asked.function())));
  }
  NATGRAD_ASSIGN_OR_RETURN(SpaceCodec codec, SpaceCodec::Create(created.spec()));
  ForkTarget target(store_, row.key, std::move(codec), *judge, with_lock, also_at_shutdown);
  NATGRAD_RETURN_IF_ERROR(CopyAll(std::move(first_batch), source, target));
  // The designs come after the results, so that none is queued at a point that has a result.
  ForkDesigns designs(History(store_, row.key), *judge, with_lock, also_at_shutdown);
  NATGRAD_RETURN_IF_ERROR(designs.EnqueueMissing());
  NATGRAD_RETURN_IF_ERROR(with_lock(std::bind_front(FinishFork, std::cref(request))));

  v1::ForkSessionResponse response;
  NATGRAD_ASSIGN_OR_RETURN(const SessionRow finished, ReadSessionRow(store_, Named(asked.id())));
  NATGRAD_ASSIGN_OR_RETURN(*response.mutable_session(), ViewSession(store_, finished));
  response.set_added(target.added());
  response.set_already_present(target.already_present() + designs.already_present());
  response.set_enqueued(designs.enqueued());
  for (v1::LeftOutTrials& entry : judge->LeftOut()) *response.add_left_out() = std::move(entry);
  return response;
}

}  // namespace natgrad::server
