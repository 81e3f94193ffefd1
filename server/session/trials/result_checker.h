// Checks a batch of results before anything changes, so that a refused call leaves no trace.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "natgrad/v1/service.pb.h"
#include "server/records/journal.h"
#include "server/session/search/search.h"
#include "server/session/trials/known_results.h"
#include "server/session/trials/ledger.h"
#include "server/spec/results/measurements.h"
#include "server/spec/results/verdict.h"

namespace natgrad::server {

// An accepted result, and what applying it will do to its trial.
struct CheckedResult {
  enum class Effect : uint8_t { kNone, kInterrupt, kFinish };

  Effect effect = Effect::kNone;
  v1::TrialState previous_state = v1::TRIAL_STATE_UNSPECIFIED;
  // The trial as the result leaves it. For an interruption, only the reason is new.
  storage::TrialRecord record;
  bool killed = false;  // Result.killed of an interruption.
  // Set only if the result finishes a trial that is not open, and so are the record's `params`. The
  // ledger has the points of open trials.
  Point point;
  std::string note;
  // Whether this is an imported retraction of a result that counts in the session until now.
  bool retracts_holder = false;
  const Measurements* measurements = nullptr;  // Those of the result, within the request.
  // Whether the trial's stored curve is that of another evaluation than the one with this result.
  bool replaces_curve = false;
  // Set if a full result was told for this trial, which was stopped early. `record` is then a new
  // trial that holds the result.
  std::optional<storage::TrialRecord> stopped_trial;
};

struct CheckedResults {
  std::vector<CheckedResult> results;
  // The lengths that later results must have.
  ToldLengths lengths;
};

// Returns NOT_FOUND, with the field "ticket", unless the ticket is empty or the trial's.
absl::Status CheckTicket(const std::string& ticket, const v1::Trial& trial);

// Checks the results of one request against a session, which it does not change.
class ResultChecker {
 public:
  ResultChecker(const Search& search, const Ledger& ledger, const Journal& journal,
                const storage::SessionStatus& status);

  // Errors name fields within the request.
  absl::StatusOr<CheckedResults> Check(const v1::TellAndAskRequest& request);
  absl::StatusOr<CheckedResults> Check(const v1::ImportTrialsRequest& request, KnownResults& known);

 private:
  // A retracted result may have lists of any length, and fixes none.
  absl::StatusOr<Verdict> Judge(const v1::Result& result, const Point& point, bool retracted);
  // Makes `checked` finish its trial with the verdict.
  static void ApplyVerdict(Verdict verdict, CheckedResult& checked);

  absl::StatusOr<CheckedResult> CheckTold(const v1::Result& result);
  // Judges a success or a failure for a trial, which the answers to its reports may have stopped.
  absl::StatusOr<Verdict> JudgeTold(const v1::Result& result, const CheckedResult& checked);
  // Accepts a result for a trial that has one already, if it repeats that one, adds nothing to it,
  // or is the full result of a trial that was stopped early.
  absl::Status CheckSecondResult(const v1::Result& result, Verdict verdict, CheckedResult& checked);
  absl::Status RequireSameResult(const v1::Trial& trial, const v1::Trial& told,
                                 const Point& point) const;
  void AddFullResult(Verdict verdict, CheckedResult& checked);
  absl::StatusOr<Verdict> JudgeKilledTooOften(const std::string& last_reason, const Point& point);
  void DropUnneededPoint(CheckedResult& checked) const;
  absl::StatusOr<storage::TrialRecord> ReadTrial(int64_t id) const;

  absl::StatusOr<CheckedResult> CheckImported(const v1::ImportedTrial& imported);
  // Returns the trial that has each imported result, if any. A negative id stands for another entry
  // of the request: -1 for the first.
  using Holders = std::vector<std::optional<KnownResults::Holder>>;
  absl::StatusOr<Holders> FindHolders(const v1::ImportTrialsRequest& request, KnownResults& known,
                                      std::vector<CheckedResult>& results) const;
  // Gives each imported result the id of the trial that already has it, of the queued design that
  // it settles, or else the next free id.
  absl::Status AssignIds(const v1::ImportTrialsRequest& request, KnownResults& known,
                         std::vector<CheckedResult>& results) const;

  const Search& search_;
  const Ledger& ledger_;
  const Journal& journal_;
  const bool has_retracted_;
  ToldLengths lengths_;
  int64_t added_trials_ = 0;  // By the told results that have been checked so far.
};

}  // namespace natgrad::server
