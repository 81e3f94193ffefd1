// The part of ResultChecker that checks imported results, and finds those that the session has.
#include <algorithm>
#include <numeric>
#include <ranges>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "server/session/trials/result_checker.h"
#include "server/spec/limits.h"
#include "server/spec/results/origin.h"

namespace natgrad::server {
namespace {

using DesignsByPoint = absl::flat_hash_map<Point, const v1::Trial*>;

// Returns the enqueued trials that no worker can be evaluating.
absl::StatusOr<DesignsByPoint> FindWaitingDesigns(const Ledger& ledger, const SpaceCodec& codec) {
  DesignsByPoint designs;
  if (!ledger.has_open_enqueued()) return designs;
  for (const int64_t id : ledger.OpenIds()) {
    const storage::TrialRecord& record = *ledger.FindOpen(id);
    const v1::Trial& trial = record.trial();
    if (!trial.enqueued() || trial.state() != v1::TRIAL_STATE_QUEUED || record.lapsed()) continue;
    NATGRAD_ASSIGN_OR_RETURN(Point point, codec.Decode(trial.params()));
    designs.emplace(std::move(point), &trial);
  }
  return designs;
}

// Makes an imported result that of a queued design.
void SettleDesign(const v1::Trial& design, CheckedResult& checked) {
  v1::Trial& trial = *checked.record.mutable_trial();
  trial.set_id(design.id());
  trial.set_enqueued(true);
  trial.set_seed(design.seed());
  trial.set_ticket(design.ticket());
  checked.previous_state = design.state();
  checked.replaces_curve = design.has_last_measurement();
}

// Makes an imported result a repeat of the one that the trial `id` has.
void MarkRepeat(int64_t id, bool holder_is_retracted, bool is_retraction, CheckedResult& checked) {
  checked.record.mutable_trial()->set_id(id);
  checked.effect = CheckedResult::Effect::kNone;
  if (is_retraction) {
    checked.retracts_holder = !holder_is_retracted;
    checked.note = holder_is_retracted ? "" : absl::StrCat("trial ", id, " is now retracted");
  } else if (holder_is_retracted) {
    checked.record.mutable_trial()->set_state(v1::TRIAL_STATE_RETRACTED);
    checked.note = absl::StrCat("trial ", id, " had this result, and stays retracted");
  }
}

}  // namespace

absl::StatusOr<CheckedResults> ResultChecker::Check(const v1::ImportTrialsRequest& request,
                                                    KnownResults& known) {
  if (request.trials().empty()) return FieldError("trials", "is required");
  NATGRAD_RETURN_IF_ERROR(CheckSize("trials", request.trials_size(), kMaxBatch, "trials"));
  // Packed bits take 64 times as much room in memory as in the request.
  const size_t variables = size_t{1} * request.trials_size() * search_.codec().space().size();
  NATGRAD_RETURN_IF_ERROR(CheckSize("trials", variables, kMaxOpenVariables, "numbers"));
  // The first success fixes the number of constraints. A failure that this goal turns into a
  // success may lack them, and must not fix that number by coming first.
  for (const v1::ImportedTrial& imported : request.trials()) {
    if (lengths_.constraints) break;
    if (imported.result().has_failure() || !imported.retraction().empty()) continue;
    CheckImported(imported).IgnoreError();
  }
  std::vector<CheckedResult> results;
  for (const v1::ImportedTrial& imported : request.trials()) {
    absl::StatusOr<CheckedResult> checked = CheckImported(imported);
    if (!checked.ok())
      return Within(absl::StrCat("trials[", results.size(), "]"), checked.status());
    results.push_back(*std::move(checked));
  }
  if (absl::Status numbered = AssignIds(request, known, results); !numbered.ok()) {
    known = {};
    return numbered;
  }
  return CheckedResults{std::move(results), lengths_};
}

absl::StatusOr<CheckedResult> ResultChecker::CheckImported(const v1::ImportedTrial& imported) {
  if (imported.result().has_interruption()) {
    return FieldError("result.interruption", "is no result, and cannot be imported");
  }
  if (imported.occurrence() < 0) return FieldError("occurrence", "must not be negative");
  NATGRAD_RETURN_IF_ERROR(CheckSize("origin", imported.origin().size(), kMaxOriginBytes, "bytes"));
  NATGRAD_RETURN_IF_ERROR(
      CheckSize("retraction", imported.retraction().size(), kMaxReasonBytes, "bytes"));
  CheckedResult checked;
  NATGRAD_ASSIGN_OR_RETURN(checked.point, search_.codec().Admit(imported.params()));
  absl::StatusOr<Verdict> verdict =
      Judge(imported.result(), checked.point, !imported.retraction().empty());
  if (!verdict.ok()) return Within("result", verdict.status());
  ApplyVerdict(*std::move(verdict), checked);
  checked.measurements = &imported.result().measurements();
  v1::Trial& trial = *checked.record.mutable_trial();
  trial.set_imported(true);
  trial.set_origin(imported.origin());
  search_.codec().Encode(checked.point, *trial.mutable_params());
  return checked;
}

absl::StatusOr<ResultChecker::Holders> ResultChecker::FindHolders(
    const v1::ImportTrialsRequest& request, KnownResults& known,
    std::vector<CheckedResult>& results) const {
  const auto is_new_draw = [this](const v1::ImportedTrial& imported) {
    return search_.noisy() && imported.origin().empty();
  };
  NATGRAD_ASSIGN_OR_RETURN(const History history, journal_.AwaitHistory());
  if (!std::ranges::all_of(request.trials(), is_new_draw)) {
    NATGRAD_RETURN_IF_ERROR(
        known.Refresh(history, search_.codec(), search_.goal(), search_.noisy()));
  }
  // Among equal entries the retracted ones are matched first and get the lowest occurrences, so
  // that the outcome does not depend on their order.
  const auto identity_of = [&](int i) {
    return IdentityOfResult(results[i].point, results[i].record.trial(), search_.noisy());
  };
  std::vector<int> order(results.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](int i) { return is_new_draw(request.trials(i)); });
  absl::flat_hash_map<uint64_t, std::vector<int64_t>> occurrences;  // Last to first.
  for (const int i : std::views::reverse(order))
    occurrences[identity_of(i)].push_back(request.trials(i).occurrence());
  std::ranges::stable_partition(order,
                                [&](int i) { return !request.trials(i).retraction().empty(); });

  Holders holders(results.size());
  for (const int i : order) {
    std::vector<int64_t>& left = occurrences[identity_of(i)];
    results[i].record.mutable_trial()->set_id(-1 - i);
    const KnownResults::Entry entry{.imported = request.trials(i),
                                    .point = results[i].point,
                                    .trial = results[i].record.trial(),
                                    .occurrence = left.back()};
    left.pop_back();
    NATGRAD_ASSIGN_OR_RETURN(holders[i],
                             known.FindOrAdd(entry, history, search_.codec(), has_retracted_));
  }
  return holders;
}

absl::Status ResultChecker::AssignIds(const v1::ImportTrialsRequest& request, KnownResults& known,
                                      std::vector<CheckedResult>& results) const {
  NATGRAD_ASSIGN_OR_RETURN(const Holders holders, FindHolders(request, known, results));
  DesignsByPoint designs;
  if (!search_.noisy()) {
    NATGRAD_ASSIGN_OR_RETURN(designs, FindWaitingDesigns(ledger_, search_.codec()));
  }
  int64_t next_id = ledger_.next_id();
  for (int i = 0; i < request.trials_size(); ++i) {
    if (holders[i]) continue;
    // A design that was stopped early elsewhere is still to be run to its end.
    if (request.trials(i).retraction().empty() && !results[i].record.trial().stopped_early() &&
        designs.contains(results[i].point)) {
      SettleDesign(*designs.extract(results[i].point).mapped(), results[i]);
    } else {
      results[i].record.mutable_trial()->set_id(next_id++);
    }
  }
  for (int i = 0; i < request.trials_size(); ++i) {
    if (!holders[i]) continue;
    const auto [id, retracted] = *holders[i];
    MarkRepeat(id > 0 ? id : results[-1 - id].record.trial().id(), retracted,
               !request.trials(i).retraction().empty(), results[i]);
  }
  return absl::OkStatus();
}

}  // namespace natgrad::server
