#include "cli/import/trial_importer.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "cli/import/trial_record.h"
#include "cli/text/terminal.h"
#include "client/cpp/trial.h"
#include "client/table/cell.h"
#include "client/worker/simulator.h"
#include "core/allowed/typed_points.h"
#include "core/space/formulas/rules.h"
#include "core/support/stable_hash.h"
#include "server/spec/limits.h"
#include "server/spec/results/origin.h"

namespace natgrad::cli {
namespace {

// A batch ends at the first of these limits. They were not tuned: larger batches need fewer
// commits, but other sessions' writes wait longer for each.
constexpr size_t kBatchTrials = 1'000;
constexpr size_t kBatchBytes = size_t{1} << 20U;

uint64_t HashNumber(uint64_t hash, double number) {
  // A file may have lost the sign of a zero or of a NaN, so neither sign counts.
  return CombineHash(hash, std::isnan(number) ? 1 : std::bit_cast<uint64_t>(number + 0.0));
}

// Hashes a point and its numbers. The reason of a failure is left out, because the server does not
// tell results apart by it. Stored origins are made from this hash, so it must not change.
uint64_t Fingerprint(const Point& point, const v1::Trial& trial) {
  uint64_t metrics = 0;  // A sum, as a map has no order.
  for (const auto& [name, number] : trial.metrics())
    metrics += HashNumber(StableHash(name), number);
  uint64_t hash = CombineHash(metrics, trial.state());
  if (trial.stopped_early()) hash = CombineHash(hash, 1);
  for (const double number : point) hash = HashNumber(hash, number);
  for (const double number : trial.constraints()) hash = HashNumber(hash, number);
  return CombineHash(hash, trial.residual_count());
}

// Whether an exported value merely repeats a metric. That metric was the objective of the exporting
// session, which may differ from this session's, so the value must not be used.
bool RepeatsMetric(const TrialRecord& record) {
  return record.exported &&
         std::ranges::any_of(record.trial.result().metrics(),
                             [&](const auto& metric) { return metric.second == record.value; });
}

bool ShowsOtherObjective(const TrialRecord& record, const v1::Spec& spec) {
  if (!RepeatsMetric(record)) return false;
  const auto& metrics = record.trial.result().metrics();
  const auto objective = metrics.find(spec.objectives(0).metric());
  return objective == metrics.end() || objective->second != record.value;
}

// An export shows a stopped trial's numbers among the metrics. If a user has removed the flag, they
// must not pass for a result.
absl::Status RequireFlagIfWithoutValue(const TrialRecord& record) {
  const bool looks_stopped = record.infeasible && record.empty_value && record.state == "completed";
  if (!looks_stopped || record.stopped_early.has_value()) return absl::OkStatus();
  return FieldError(
      "value",
      "is empty, as an export has it for a trial that was stopped early; give the row "
      "a stopped_early that is true or false");
}

// A table has only the end of each curve.
absl::Status EndCurveAtLastMeasurement(TrialRecord& record) {
  v1::Result& result = *record.trial.mutable_result();
  if (!result.measurements().empty() || (!record.last_step && !record.last_value)) {
    return absl::OkStatus();
  }
  if (!record.last_step || !std::isfinite(*record.last_step) || *record.last_step < 0) {
    return FieldError("last_measurement.step", "must be a finite number, and at least 0");
  }
  // pandas writes NaN as an empty cell.
  *result.add_measurements() =
      client::MakeMeasurement(*record.last_step, record.last_value.value_or(NAN));
  return absl::OkStatus();
}

// The first metric of the goal for which the record has a place but no value.
std::optional<std::string> EmptyGoalMetric(const TrialRecord& record, const v1::Spec& spec) {
  const v1::Result& result = record.trial.result();
  const std::string& objective = spec.objectives(0).metric();
  if (!result.has_value() && !result.metrics().contains(objective) && result.residuals().empty() &&
      (record.empty_value || record.empty_metrics.contains(objective))) {
    return objective;
  }
  for (const std::string& name : worker::GoalNames(spec)) {
    if (name != objective && record.empty_metrics.contains(name)) return name;
  }
  return std::nullopt;
}

// The server computes the derived values anew. It checks those of a user's own table against the
// formulas, but an export's may come from other formulas.
void ForgetDerivedValues(const v1::Spec& spec, TrialRecord& record) {
  for (const auto& [name, formula] : spec.derived()) {
    record.empty_metrics.erase(name);
    if (record.exported) record.trial.mutable_result()->mutable_metrics()->erase(name);
  }
  if (spec.derived().contains(spec.objectives(0).metric())) record.empty_value = false;
}

// Whether an exported trial was retracted before it had a result.
bool IsWithdrawnDesign(const TrialRecord& record) {
  return record.exported && record.state == "retracted" && !record.value &&
         !record.stopped_early.value_or(false) && record.trial.result().metrics().empty() &&
         record.failure_kind == v1::FAILURE_KIND_UNSPECIFIED;
}

// Results often lie exactly on a rule's boundary, and a spreadsheet may round them to just outside.
// Returns the cause for leaving out such a record, whose point Admit has refused.
std::optional<std::string> ExplainRoundedOutside(const server::SpaceCodec& codec,
                                                 const server::Params& params) {
  const absl::StatusOr<Point> point = codec.Decode(params);
  if (!point.ok() || !codec.FindMisfit(params).value().is_rule) return std::nullopt;
  const std::optional<int> rule = FindRuleBrokenByRounding(codec.space(), *point);
  if (!rule) return std::nullopt;
  return absl::StrCat("breaks the rule \"", codec.space().rules().texts()[*rule],
                      "\" in its last digits, which a spreadsheet may have rounded");
}

}  // namespace

TrialImporter::TrialImporter(const client::Session& session, v1::Spec spec,
                             server::SpaceCodec codec, Spool spool, const std::string& path)
    : session_(session),
      spec_(std::move(spec)),
      codec_(std::move(codec)),
      goal_(spec_),
      spool_(std::move(spool)),
      metrics_(DeclaredMetrics(spec_, codec_.space())),
      file_origins_(path) {}

absl::StatusOr<TrialImporter> TrialImporter::Open(const client::Session& session,
                                                  const std::string& path) {
  NATGRAD_ASSIGN_OR_RETURN(const v1::Session state, session.Get());
  NATGRAD_ASSIGN_OR_RETURN(auto codec, server::SpaceCodec::Create(state.spec()));
  NATGRAD_ASSIGN_OR_RETURN(Spool spool, Spool::Create());
  TrialImporter importer(session, state.spec(), std::move(codec), std::move(spool), path);
  NATGRAD_RETURN_IF_ERROR(session.ForEachTrial(
      std::bind_front(&TrialImporter::LearnLayout, &importer), "", "", client::Residuals::kOmit));
  return importer;
}

absl::Status TrialImporter::LearnLayout(const v1::Trial& stored) {
  if (stored.has_value()) lengths_.constraints = stored.constraints_size();
  if (stored.state() != v1::TRIAL_STATE_RETRACTED) {
    lengths_.residuals = std::max(lengths_.residuals, stored.residual_count());
  }
  for (const auto& [name, number] : stored.metrics()) metrics_.insert(name);
  file_origins_.NoteStored(stored.origin());
  return absl::OkStatus();
}

absl::Status TrialImporter::AddRecord(TrialRecord record) {
  if (LeaveOutUnfinished(record, *this)) return absl::OkStatus();
  if (IsWithdrawnDesign(record)) {
    LeaveOut("no result", absl::StrCat("line ", record.line, " is retracted"));
    return absl::OkStatus();
  }
  NATGRAD_RETURN_IF_ERROR(RequireFlagIfWithoutValue(record));
  NATGRAD_RETURN_IF_ERROR(EndCurveAtLastMeasurement(record));
  has_other_objective_ = has_other_objective_ || ShowsOtherObjective(record, spec_);
  // In a table of the user's own, a column of this name may mean anything.
  if (!record.exported) record.trial.clear_origin();
  v1::Result& result = *record.trial.mutable_result();
  if (record.value && !RepeatsMetric(record)) result.set_value(*record.value);
  ForgetDerivedValues(spec_, record);
  if (server::ValueFeedsObjective(goal_, codec_.space(), result)) {
    (*result.mutable_metrics())[server::kValueMetric] = result.value();
    result.clear_value();
  }
  const absl::StatusOr<Point> admitted = codec_.Admit(record.trial.params());
  if (!admitted.ok()) {
    const std::optional<std::string> cause = ExplainRoundedOutside(codec_, record.trial.params());
    if (!cause) return admitted.status();
    LeaveOut(*cause, absl::StrCat("line ", record.line));
    return absl::OkStatus();
  }
  const Point& point = *admitted;
  const std::optional<std::string> missing =
      server::FindMissingMetric(goal_, codec_.space(), point, result.metrics());
  const std::string& objective = spec_.objectives(0).metric();
  const bool has_objective =
      goal_.is_derived() ? !missing : result.has_value() || result.metrics().contains(objective);
  // Exported residuals belong to the objective of their own session, which may differ from this
  // one's.
  if (record.exported && (!has_objective || !server::CheckResiduals(goal_, result).ok())) {
    result.clear_residuals();
  }
  const bool measured = has_objective || !result.residuals().empty();
  std::optional<std::string> empty = EmptyGoalMetric(record, spec_);
  if (!empty && missing && *missing != objective && record.empty_metrics.contains(*missing))
    empty = missing;
  const bool has_reason = !table::IsNoValue(record.reason);

  if (record.state == "retracted") {
    record.trial.set_retraction(has_reason ? record.reason : "retracted in the imported file");
  }
  if (record.stopped_early.value_or(false) && record.state != "failed") {
    if (first_stopped_line_ == 0) first_stopped_line_ = record.line;
    result.set_stopped_early(true);
    return Add(std::move(record.trial), point);
  }
  // The reason for a retraction has replaced that of a failure, but the kind of failure is kept.
  const bool retracted_failure =
      record.state == "retracted" &&
      (record.failure_kind != v1::FAILURE_KIND_UNSPECIFIED || (!measured && !record.exported));

  if (record.state == "failed" || retracted_failure ||
      (record.state.empty() && !measured && has_reason)) {
    result.set_failure(record.reason);
    result.set_failure_kind(record.failure_kind);
  } else if (empty && record.exported) {
    // The trial succeeded under a goal that did not need this metric.
    LeaveOut("no metric " + table::Quoted(*empty), absl::StrCat("line ", record.line));
    return absl::OkStatus();
  } else if (!measured && !empty && !goal_.is_derived()) {
    return FieldError(absl::StrCat("metrics[\"", objective, "\"]"),
                      "is required as the objective, unless the state is failed");
  } else if (record.lacks_constraints) {
    // Unlike a missing metric, this failure is final: a fork could not tell that the list is short.
    result.set_failure("the imported file has no value for a constraint");
  } else if (empty) {
    result.set_failure("the imported file has no value for " + table::Quoted(*empty));
    result.set_failure_kind(v1::FAILURE_KIND_NOT_FINITE);
  }
  return Add(std::move(record.trial), point);
}

absl::Status TrialImporter::Add(v1::ImportedTrial trial, const Point& point) {
  // A retracted result may be wrong in the lengths of its lists too.
  server::ToldLengths any_lengths;
  server::ToldLengths& lengths = trial.retraction().empty() ? lengths_ : any_lengths;
  NATGRAD_ASSIGN_OR_RETURN(const server::Verdict verdict,
                           server::JudgeResult(goal_, codec_, point, trial.result(), lengths));
  NATGRAD_RETURN_IF_ERROR(
      server::CheckSize("reason", trial.retraction().size(), server::kMaxReasonBytes, "bytes"));
  const int derivatives = verdict.trial.gradient_size();
  if (!spec_.noisy()) trial.clear_origin();
  NATGRAD_RETURN_IF_ERROR(
      server::CheckSize("origin", trial.origin().size(), server::kMaxOriginBytes, "bytes"));
  fingerprints_.push_back(CombineHash(Fingerprint(point, verdict.trial), derivatives));
  if (!trial.retraction().empty())
    last_retracted_[fingerprints_.back()] = std::ssize(fingerprints_) - 1;
  lacks_origins_ = lacks_origins_ || (spec_.noisy() && trial.origin().empty());
  file_origins_.AddRow(fingerprints_.back());
  spool_.Add(trial);
  return absl::OkStatus();
}

void TrialImporter::LeaveOut(const std::string& cause, const std::string& example) {
  TransferReport::LeftOut& entry = left_out_[cause];
  if (entry.count == 0) entry = {.cause = cause, .example = example};
  ++entry.count;
}

void TrialImporter::Count(const v1::Acknowledgement& answer, bool is_retraction) {
  if (!answer.repeated()) {
    ++added_;
  } else if (is_retraction) {
    // The server has a note only for a trial that counted until now.
    ++(answer.note().empty() ? present_ : retracted_);
  } else if (answer.state() == v1::TRIAL_STATE_RETRACTED) {
    LeaveOut("retracted in this session", answer.note());
  } else {
    ++present_;
  }
}

absl::Status TrialImporter::Send() {
  std::vector<v1::ImportedTrial> batch;
  std::vector<bool> is_retraction;
  size_t bytes = 0;
  const auto flush = [&]() -> absl::Status {
    bytes = 0;
    NATGRAD_ASSIGN_OR_RETURN(const v1::ImportTrialsResponse answer,
                             session_.ImportTrials(std::exchange(batch, {})));
    for (int i = 0; i < answer.acknowledgements_size(); ++i) {
      Count(answer.acknowledgements(i), is_retraction.at(i));
    }
    is_retraction.clear();
    return absl::OkStatus();
  };
  absl::flat_hash_map<uint64_t, int64_t> occurrences;
  const auto send = [&](v1::ImportedTrial& trial, uint64_t fingerprint) {
    trial.set_occurrence(++occurrences[CombineHash(fingerprint, StableHash(trial.origin()))]);
    bytes += trial.ByteSizeLong();
    is_retraction.push_back(!trial.retraction().empty());
    batch.emplace_back().Swap(&trial);
    return batch.size() < kBatchTrials && bytes < kBatchBytes ? absl::OkStatus() : flush();
  };
  // A row waits for the retracted rows with the same result, which would otherwise retract it.
  std::map<int64_t, v1::ImportedTrial> waiting;
  int64_t next_row = 0;
  v1::ImportedTrial trial;
  NATGRAD_RETURN_IF_ERROR(spool_.Replay(trial, [&] {
    const int64_t row = next_row++;
    if (has_other_objective_ && trial.result().stopped_early()) {
      LeaveOut("stopped early under another objective", absl::StrCat("line ", first_stopped_line_));
      return absl::OkStatus();
    }
    if (has_other_objective_) trial.mutable_result()->clear_measurements();
    if (spec_.noisy() && trial.origin().empty()) trial.set_origin(file_origins_.OriginOf(row));
    const auto twin = last_retracted_.find(fingerprints_[row]);
    if (trial.retraction().empty() && twin != last_retracted_.end() && twin->second > row) {
      waiting[row].Swap(&trial);
      return absl::OkStatus();
    }
    return send(trial, fingerprints_[row]);
  }));
  for (auto& [row, late] : waiting) NATGRAD_RETURN_IF_ERROR(send(late, fingerprints_[row]));
  return batch.empty() ? absl::OkStatus() : flush();
}

absl::Status TrialImporter::Finish(bool json) {
  if (lacks_origins_ && file_origins_.rows_of_other_file() > 0) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the first ", file_origins_.rows_of_other_file(),
        " rows are exactly those of a file that was imported from another path, so this may be a "
        "copy. To add new draws, append them to the file at that path and import it again"));
  }
  if (const absl::Status sent = Send(); !sent.ok()) {
    return {sent.code(), absl::StrCat(sent.message(), "\nRun the same command again to go on.")};
  }
  TransferReport report{.added = added_, .already_there = present_, .retracted = retracted_};
  for (const auto& [cause, entry] : left_out_) report.left_out.push_back(entry);
  NATGRAD_ASSIGN_OR_RETURN(report.session, session_.Get());
  PrintTransferReport(report, json);
  return absl::OkStatus();
}

}  // namespace natgrad::cli
