#include "client/worker/function/guard.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/status_macros.h"

namespace natgrad::worker {
namespace {

std::string ListOfParts(std::vector<std::string> names) {
  constexpr size_t kMaxListed = 8;
  if (names.size() > kMaxListed + 1) {
    names[kMaxListed] = absl::StrCat("and ", names.size() - kMaxListed, " more");
    names.resize(kMaxListed + 1);
  }
  return absl::StrJoin(names, ", ");
}

bool HasValues(const v1::Session& state) {
  return state.progress().completed() > state.progress().curves().stopped_early();
}

// Whether the session has both values and the digests of their simulator. A session of storage
// format 1, or one that a client program filled, has values but no digests.
bool HasValuesOfKnownOrigin(const v1::Session& state) {
  return HasValues(state) && !state.function().digests().empty();
}

// When the last of the newest trials ended, by the server's clock.
absl::StatusOr<absl::Time> EndOfLastSimulation(const client::Session& session) {
  NATGRAD_ASSIGN_OR_RETURN(const auto trials, NewestTrials(session, /*filter=*/""));
  absl::Time last = absl::InfinitePast();
  for (const v1::Trial& trial : trials) {
    if (trial.imported()) continue;
    last = std::max(last, absl::FromUnixSeconds(trial.end_time().seconds()) +
                              absl::Nanoseconds(trial.end_time().nanos()));
  }
  return last;
}

}  // namespace

FunctionGuard::FunctionGuard(const client::Session& session, const Simulator& simulator,
                             const EvaluatorOptions& options, Notify notify, const Event& stop)
    : session_(session),
      notify_(std::move(notify)),
      comparison_(simulator, options, stop),
      fingerprint_(simulator) {}

absl::Status FunctionGuard::Start(int slots, const std::vector<Digests>& pending) {
  const std::lock_guard lock(mutex_);
  NATGRAD_ASSIGN_OR_RETURN(const v1::Session state, ReadSession());
  Digests stored = DigestsOf(state.function());
  fingerprint_.PresumeOutput({}, stored);
  // Before the first value, nobody has learned which files the running simulations make.
  if (!HasValuesOfKnownOrigin(state)) {
    for (const Digests& earlier : pending) {
      fingerprint_.PresumeOutput(fingerprint_.FilesMadeSince(earlier), {});
    }
  }
  // Files are listed when a worker starts, so those that simulations have made since are new here.
  Digests new_files;
  if (HasValuesOfKnownOrigin(state) && !fingerprint_.Changes(stored, fingerprint_.Take()).empty()) {
    NATGRAD_ASSIGN_OR_RETURN(const absl::Time last, EndOfLastSimulation(session_));
    new_files = fingerprint_.UnrecordedFiles(stored, last);
    stored.insert(new_files.begin(), new_files.end());
    accepted_ = {DigestsOf(state.function()), stored};
  }
  NATGRAD_RETURN_IF_ERROR(Reconcile(state, /*in_parallel=*/slots >= kMaxRepeatedTrials));
  fingerprint_.PresumeOutput(new_files, {});
  has_new_files_ = !new_files.empty();
  return absl::OkStatus();
}

bool FunctionGuard::Accepts(const Digests& digests) {
  const std::lock_guard lock(mutex_);
  return IsAccepted(digests);
}

bool FunctionGuard::CanCheckEdits() {
  const std::lock_guard lock(mutex_);
  return settled_;
}

bool FunctionGuard::HasRefusedEdit() {
  const std::lock_guard lock(mutex_);
  return absl::IsInvalidArgument(refusal_);
}

absl::StatusOr<Digests> FunctionGuard::BeforeSimulation() {
  const std::lock_guard lock(mutex_);
  NATGRAD_RETURN_IF_ERROR(refusal_);
  Digests now = fingerprint_.Take();
  if (!settled_ || IsAccepted(now)) return now;
  NATGRAD_ASSIGN_OR_RETURN(const v1::Session state, ReadSession());
  NATGRAD_RETURN_IF_ERROR(Reconcile(state, /*in_parallel=*/false));
  return fingerprint_.Take();
}

bool FunctionGuard::IsUnchangedSince(const Digests& before) {
  return fingerprint_.Changes(before, fingerprint_.Take()).empty();
}

absl::StatusOr<bool> FunctionGuard::Admits(const v1::Trial& trial, const v1::Result& result,
                                           Digests before) {
  // The simulation may have read the files at any time between the two.
  Digests after = fingerprint_.Take();
  const bool learned = !result.has_failure() && !result.stopped_early() &&
                       fingerprint_.LearnFromSuccess(before, after);
  const std::lock_guard lock(mutex_);
  const bool has_news = std::exchange(has_new_files_, false) || learned;
  if (settled_ && !has_news && IsAccepted(before) && IsAccepted(after)) return true;
  NATGRAD_RETURN_IF_ERROR(refusal_);
  NATGRAD_ASSIGN_OR_RETURN(v1::Session state, ReadSession());
  if (!HasValuesOfKnownOrigin(state) && !fingerprint_.Changes(before, after).empty()) {
    NATGRAD_RETURN_IF_ERROR(JudgeEditBeforeAnyValue(trial, result, before));
    NATGRAD_ASSIGN_OR_RETURN(state, ReadSession());
  }
  NATGRAD_RETURN_IF_ERROR(Reconcile(state, /*in_parallel=*/false));
  return IsAccepted(before) && IsAccepted(after);
}

bool FunctionGuard::IsAccepted(const Digests& digests) {
  return std::ranges::any_of(accepted_, [&](const Digests& accepted) {
    return fingerprint_.Changes(accepted, digests).empty();
  });
}

absl::StatusOr<v1::Session> FunctionGuard::ReadSession() {
  NATGRAD_ASSIGN_OR_RETURN(v1::Session state, session_.Get());
  fingerprint_.LearnFromSession(DigestsOf(state.function()));
  return state;
}

// Records the simulator's current digests in the session, after checking that it still gives the
// stored results.
absl::Status FunctionGuard::Reconcile(const v1::Session& state, bool in_parallel) {
  const Digests stored = DigestsOf(state.function());
  if (HasValuesOfKnownOrigin(state)) {
    if (!IsAccepted(stored)) {
      if (!settled_) accepted_.clear();
      accepted_.push_back(stored);
    }
    refusal_ = RequireSameResults(state, in_parallel);
    NATGRAD_RETURN_IF_ERROR(refusal_);
  }
  const Digests now = fingerprint_.Take();
  if (!IsAccepted(now)) {
    // An edit that came just now is judged before the next simulation.
    if (HasValuesOfKnownOrigin(state)) return absl::OkStatus();
    accepted_ = {now};
  }
  settled_ = HasValues(state);
  if (now == stored) return absl::OkStatus();
  return session_.Update({.function = FunctionOf(now)}).status();
}

absl::Status FunctionGuard::RequireSameResults(const v1::Session& state, bool in_parallel) {
  for (Digests now = fingerprint_.Take(); !IsAccepted(now);) {
    const std::string changed =
        absl::StrCat("the simulator has changed (",
                     ListOfParts(fingerprint_.Changes(accepted_.back(), now)), ")");
    NATGRAD_ASSIGN_OR_RETURN(const bool can_check, comparison_.HasTrialToRepeat(session_, state));
    if (!can_check) {
      notify_(changed +
              "; its formats can write no stored point, so the session goes on without a check "
              "that the results are the same");
      accepted_.push_back(now);
      break;
    }
    notify_(changed + "; stored trials are evaluated again");
    NATGRAD_ASSIGN_OR_RETURN(const auto difference,
                             comparison_.FindDifference(session_, state, in_parallel));
    if (difference) {
      return absl::InvalidArgumentError(absl::StrCat(
          changed, ", and so have its results.\n", *difference,
          "\nOld and new results cannot share a session. Undo the change, give the job a new name,",
          "\nor remove the old results with `natgrad delete`."));
    }
    const Digests after = TakeAfterRepeat(now);
    if (fingerprint_.Changes(now, after).empty()) {
      accepted_.push_back(after);
      notify_("they give the same results, so the session goes on");
    }
    now = after;
  }
  return absl::OkStatus();
}

// Handles an edit during a simulation while the session has no value yet. The new result then
// stands in for a stored one.
absl::Status FunctionGuard::JudgeEditBeforeAnyValue(const v1::Trial& trial,
                                                    const v1::Result& result,
                                                    const Digests& before) {
  const Digests now = fingerprint_.Take();
  if (IsAccepted(now)) return absl::OkStatus();
  NATGRAD_ASSIGN_OR_RETURN(const bool same, comparison_.GivesAgain(trial, result));
  const Digests after = TakeAfterRepeat(now);
  if (!same || !fingerprint_.Changes(now, after).empty()) return absl::OkStatus();
  if (!IsAccepted(before)) accepted_ = {before};
  accepted_.push_back(after);
  return absl::OkStatus();
}

// Takes the digests after a comparison, and learns which files its simulations wrote.
Digests FunctionGuard::TakeAfterRepeat(const Digests& before) {
  Digests after = fingerprint_.Take();
  const std::vector<std::string> learned = fingerprint_.LearnFromRepeat(before, after);
  if (learned.empty()) return after;
  notify_("the simulator seems to write these, so their changes are ignored while it does: " +
          ListOfParts(learned));
  // What those files hold now has not been checked, so their digests must not be accepted.
  return fingerprint_.Take();
}

}  // namespace natgrad::worker
