#include "cli/text/findings/curve_text.h"

#include <cmath>
#include <iostream>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "cli/text/session_text.h"

namespace natgrad::cli {
namespace {

// NumberText would write the step 100000 as 1e+05.
std::string StepNumber(double step) {
  constexpr double kGreatestCount = 1e15;
  const bool is_count = step < kGreatestCount && step == std::floor(step);
  return is_count ? absl::StrCat(static_cast<int64_t>(step)) : NumberText(step);
}

}  // namespace

std::vector<RunningTrial> FetchRunningTrials(const client::Session& session,
                                             const v1::Progress& progress) {
  std::vector<RunningTrial> trials;
  if (progress.running() == 0) return trials;
  const absl::StatusOr<v1::Curves> curves = session.GetCurves({}, /*max_measurements=*/2);
  if (!curves.ok()) return trials;
  for (const v1::Curve& curve : curves->curves()) {
    if (curve.state() != v1::TRIAL_STATE_RUNNING || curve.steps().empty()) continue;
    RunningTrial& trial = trials.emplace_back();
    trial.id = curve.trial_id();
    trial.worker = curve.worker();
    trial.last.set_step(*curve.steps().rbegin());
    trial.last.set_value(*curve.values().rbegin());
  }
  return trials;
}

std::string StepText(double step, const v1::CurveSummary& summary) {
  std::string text = "step " + StepNumber(step);
  // The final step is only that of a typical trial, which another one may pass.
  if (!summary.has_final_step() || step > summary.final_step()) return text;
  return absl::StrCat(text, " of ", StepNumber(summary.final_step()));
}

Rows RunningTrialRows(const std::vector<RunningTrial>& trials, const v1::CurveSummary& summary) {
  Rows rows;
  for (const RunningTrial& trial : trials) {
    rows.push_back({absl::StrCat("trial ", trial.id), StepText(trial.last.step(), summary),
                    Rounded(trial.last.value()) + " so far"});
    if (!trial.worker.empty()) rows.back().push_back(trial.worker);
  }
  return rows;
}

void PrintRunningTrials(const std::vector<RunningTrial>& trials, const v1::CurveSummary& summary) {
  if (trials.empty()) return;
  std::cout << "\nrunning trials\n";
  PrintTable(RunningTrialRows(trials, summary), "  ");
}

void WriteRunningTrials(const std::vector<RunningTrial>& trials, client::JsonWriter& json) {
  if (trials.empty()) return;
  json.Key("running_trials").StartArray();
  for (const RunningTrial& trial : trials) {
    json.StartObject().Key("id").Integer(trial.id).Key("worker").String(trial.worker);
    json.Key("last_measurement").Encoded(Json(trial.last)).EndObject();
  }
  json.EndArray();
}

void PrintCurveEnd(const v1::Trial& trial, const v1::CurveSummary& summary) {
  if (trial.has_last_measurement()) {
    const v1::Measurement& last = trial.last_measurement();
    std::cout << "\nlast measurement\n  " << NumberText(last.value()) << " at "
              << StepText(last.step(), summary) << '\n';
  }
  if (trial.has_estimated_value() && trial.state() == v1::TRIAL_STATE_COMPLETED) {
    std::cout << "\nthe search guesses that it would have ended at "
              << Rounded(trial.estimated_value()) << '\n';
  }
}

void PrintCurveTable(const v1::Curve& curve) {
  Rows rows = {{"STEP", "VALUE"}};
  for (int i = 0; i < curve.steps_size(); ++i) {
    rows.push_back({StepNumber(curve.steps(i)), NumberText(curve.values(i))});
  }
  PrintTable(rows);
}

}  // namespace natgrad::cli
