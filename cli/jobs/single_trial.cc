#include "cli/jobs/single_trial.h"

#include <iostream>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/field_error.h"
#include "cli/exit_code.h"
#include "cli/jobs/curve_reading.h"
#include "cli/signals.h"
#include "cli/text/formula_text.h"
#include "cli/text/session_text.h"
#include "cli/text/shell_word.h"
#include "client/cpp/json_writer.h"
#include "client/cpp/text.h"
#include "client/worker/result/residuals.h"
#include "client/worker/result/verdict.h"

namespace natgrad::cli {
namespace {

// The numbers of a v1::Result or a v1::Trial as text, by the name under which they are printed.
template <typename Told>
std::map<std::string, std::string> ToldNumbers(const Told& told) {
  std::map<std::string, std::string> numbers;
  for (const auto& [name, number] : told.metrics()) numbers[name] = NumberText(number);
  for (int i = 0; i < told.constraints_size(); ++i) {
    numbers[absl::StrCat("constraints[", i, "]")] = NumberText(told.constraints(i));
  }
  for (const auto& [name, value] : told.gradient()) {
    numbers["gradient." + name] = client::PlainText(value);
  }
  if (!told.residuals().empty()) {
    numbers["residuals"] = absl::StrCat(told.residuals_size());
    numbers["sum of their squares"] = NumberText(worker::SumOfSquares(told.residuals()));
  }
  return numbers;
}

Rows NumberRows(const std::string& objective, const v1::Trial& trial, const v1::Result& result) {
  std::map<std::string, std::string> fresh = ToldNumbers(result);
  if (!trial.has_end_time()) {
    Rows rows = {{"metric", "value"}};
    for (const auto& [name, number] : fresh) rows.push_back({name, number});
    return rows;
  }
  std::map<std::string, std::string> stored = ToldNumbers(trial);
  // The numbers of a run that was cut short cannot be expected again.
  if (trial.stopped_early()) stored.clear();
  if (stored.empty() && trial.has_value()) stored["value"] = NumberText(trial.value());
  // The server computed the stored objective from the residuals, so the new result lacks it.
  if (!trial.residuals().empty()) {
    stored.erase(objective);
    fresh.erase(objective);
  }
  for (const auto& [name, number] : stored) fresh.emplace(name, "none");
  Rows rows = {{"metric", "stored", "new"}};
  for (const auto& [name, number] : fresh) {
    const std::string& before = stored.emplace(name, "none").first->second;
    rows.push_back({name, before, number});
    if (!trial.stopped_early()) rows.back().emplace_back(before == number ? "same" : "differs");
  }
  return rows;
}

Rows SettingRows(const v1::Trial& trial, const worker::Evaluation& evaluation) {
  const auto word = [](std::string* out, const std::string& text) { *out += ShellWord(text); };
  Rows rows = {{"trial", absl::StrCat(trial.id())}, {"seed", absl::StrCat(trial.seed())}};
  if (trial.has_end_time()) {
    rows.push_back(
        {"stored as", StateName(trial.state()) + (trial.stopped_early() ? ", stopped early" : "")});
  }
  if (trial.state() == v1::TRIAL_STATE_RETRACTED) rows.push_back({"reason", trial.reason()});
  rows.push_back({"command", absl::StrJoin(evaluation.invocation.command, " ", word)});
  for (const auto& [name, value] : evaluation.invocation.environment) {
    rows.push_back({"environment", absl::StrCat(name, "=", ShellWord(value))});
  }
  const std::string& request = evaluation.request;
  if (!request.empty()) rows.push_back({"input", request.substr(0, request.size() - 1)});
  rows.push_back({"folder", evaluation.folder});
  if (evaluation.curve) rows.push_back({"progress", CurveReadingText(*evaluation.curve)});
  return rows;
}

std::string EvaluationJson(const v1::Trial& trial, const worker::Evaluation& evaluation) {
  client::JsonWriter json;
  json.StartObject().Key("command").StartArray();
  for (const std::string& word : evaluation.invocation.command) json.String(word);
  json.EndArray();
  json.Key("folder").String(std::string(evaluation.folder));
  json.Key("trial").Encoded(Json(trial));
  json.Key("result").Encoded(Json(evaluation.result));
  return json.EndObject().Text();
}

}  // namespace

absl::StatusOr<worker::Evaluation> EvaluateAlone(const worker::Job& job, const v1::Trial& trial,
                                                 const std::string& kept_prefix) {
  worker::Simulator simulator = job.simulator.value_or(worker::Simulator());
  simulator.keep = worker::Keep::kAll;
  simulator.retry.max_attempts = 1;
  const worker::Event& signalled = CatchStopSignals();
  if (simulator.scheduler) CatchLogout();
  auto evaluation = worker::Evaluator(simulator, {.kept_prefix = kept_prefix, .on_trouble = Note})
                        .Evaluate(trial, {.drain = signalled, .abort = signalled});
  if (const int signal = CaughtSignal()) return ExitWith(kSignalled + signal, "interrupted");
  ReleaseStopSignals();
  return evaluation;
}

void PrintEvaluation(const worker::Simulator& simulator, const v1::Trial& trial,
                     worker::Evaluation evaluation, bool json) {
  const v1::Spec& spec = simulator.spec;
  for (const auto& [name, number] : worker::DerivedValuesOf(simulator, trial, evaluation.result)) {
    (*evaluation.result.mutable_metrics())[name] = number;
  }
  if (json) return PrintRecord(EvaluationJson(trial, evaluation));
  Rows point = {{"parameter", "value"}};
  for (const v1::Parameter& parameter : spec.parameters()) {
    const auto value = trial.params().find(parameter.name());
    point.push_back({parameter.name(),
                     value == trial.params().end() ? kInactive : client::PlainText(value->second)});
  }
  PrintTable(SettingRows(trial, evaluation));
  for (const Rows& rows :
       {point, NumberRows(spec.objectives(0).metric(), trial, evaluation.result)}) {
    if (rows.size() == 1) continue;
    std::cout << '\n';
    PrintTable(rows);
  }
  std::cout.flush();
}

absl::Status RequireSuccess(const worker::Evaluation& evaluation) {
  if (evaluation.result.has_interruption()) {
    return ExitWith(kNothingFeasible, "the trial was " + evaluation.result.interruption());
  }
  if (!evaluation.result.has_failure()) return absl::OkStatus();
  return ExitWith(kNothingFeasible, "the trial failed: " + evaluation.result.failure());
}

}  // namespace natgrad::cli
