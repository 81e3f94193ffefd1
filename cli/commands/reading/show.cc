// `natgrad show` prints the present state of a session, or one of its trials.
#include <iostream>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "cli/command.h"
#include "cli/flag_values.h"
#include "cli/server_connection.h"
#include "cli/shared_flags.h"
#include "cli/text/findings/curve_text.h"
#include "cli/text/findings/front_text.h"
#include "cli/text/findings/importance_text.h"
#include "cli/text/findings/model_text.h"
#include "cli/text/findings/uncertainty_text.h"
#include "cli/text/json_output.h"
#include "cli/text/session_text.h"
#include "cli/text/terminal.h"
#include "cli/trial_choice.h"
#include "client/worker/simulator.h"
#include "server/export/trial_json.h"

namespace natgrad::cli {
namespace {

struct ShowArguments {
  SessionArguments session;
  std::vector<std::string> metrics;
  // A trial's id, or "best".
  std::optional<std::string> trial;
  bool curve = false;
  bool importance = false;
  bool no_importance = false;
  bool json = false;
};

// How long `show` waits for all of the importances that no flag has asked for. Not tuned: it is
// about as long as a person waits for a status.
constexpr absl::Duration kUnaskedImportanceTime = absl::Seconds(3);

// Asks for the importances of each chosen metric. Only a wrong --metric is an error. Any other
// failure is noted on standard error, so that the user still sees the rest.
absl::StatusOr<std::vector<v1::Importance>> FetchImportances(const client::Session& session,
                                                             const v1::Session& state,
                                                             const ShowArguments& arguments,
                                                             int64_t trial_id) {
  std::vector<v1::Importance> importances;
  const bool is_asked = arguments.importance || !arguments.metrics.empty() || arguments.trial;
  const bool is_default = !arguments.json && FinishedCount(state.progress()) > 0;
  if (arguments.no_importance || (!is_asked && !is_default)) return importances;
  const absl::Time deadline = absl::Now() + kUnaskedImportanceTime;
  for (const std::string& metric :
       arguments.metrics.empty() ? worker::ObjectiveNames(state.spec()) : arguments.metrics) {
    client::ImportanceOptions options{.metric = metric, .trial_id = trial_id};
    // With --data, this process has to finish any analysis that it begins, so its answer is
    // awaited.
    const absl::Duration left = deadline - absl::Now();
    if (!is_asked && (!arguments.session.server.data || left <= absl::ZeroDuration())) {
      options.time_limit = left;
    }
    absl::StatusOr<v1::Importance> importance = session.GetImportance(options);
    if (importance.ok()) {
      importances.push_back(*std::move(importance));
      continue;
    }
    const absl::Status& status = importance.status();
    const std::optional<FieldViolation> violation = ViolationOf(status);
    if (violation && violation->field == "metric" && !arguments.metrics.empty()) {
      return FieldError("--metric", violation->cause);
    }
    std::string cause(status.message());
    if (absl::IsDeadlineExceeded(status)) cause = "they take a while; --importance waits for them";
    if (absl::IsUnimplemented(status)) cause = "the server is too old";
    Note(absl::StrCat("no importances for ", metric, ": ", cause));
    break;
  }
  return importances;
}

void WriteImportances(const std::vector<v1::Importance>& importances, client::JsonWriter& json) {
  if (importances.empty()) return;
  json.Key("importances").StartArray();
  for (const v1::Importance& importance : importances) json.Encoded(Json(importance));
  json.EndArray();
}

absl::Status ShowSession(const client::Session& session, const v1::Session& state,
                         const ShowArguments& arguments) {
  NATGRAD_ASSIGN_OR_RETURN(const v1::Distribution distribution, session.GetDistribution());
  NATGRAD_ASSIGN_OR_RETURN(const auto front, FetchFront(session, state, /*whole=*/arguments.json));
  const std::optional<v1::Uncertainty> uncertainty = FetchUncertainty(session, state);
  const std::vector<RunningTrial> running = FetchRunningTrials(session, state.progress());
  if (!arguments.json) {
    PrintSession(state);
    PrintRunningTrials(running, state.progress().curves());
    if (front) PrintFront(state.spec(), *front);
    if (uncertainty) PrintUncertainty(*uncertainty);
    PrintDistribution(state.spec(), distribution);
    if (distribution.has_model()) PrintModel(distribution.model());
    // The user can read this much while the server fits its models.
    std::cout.flush();
  }
  NATGRAD_ASSIGN_OR_RETURN(const auto importances,
                           FetchImportances(session, state, arguments, /*trial_id=*/0));
  if (!arguments.json) {
    for (const v1::Importance& importance : importances) PrintWholeEffects(importance);
    return absl::OkStatus();
  }
  client::JsonWriter json;
  WriteSessionMembers(state, json.StartObject());
  json.Key("distribution").Encoded(Json(distribution));
  WriteRunningTrials(running, json);
  if (front) json.Key("front").Encoded(Json(*front));
  if (uncertainty) json.Key("uncertainty").Encoded(Json(*uncertainty));
  WriteImportances(importances, json);
  PrintRecord(json.EndObject().Text());
  return absl::OkStatus();
}

std::string OutcomeInWords(const v1::Spec& spec, const v1::Trial& trial) {
  if (trial.state() != v1::TRIAL_STATE_COMPLETED) return StateName(trial.state());
  if (trial.stopped_early()) return "stopped early";
  return absl::StrCat(trial.feasible() ? "feasible" : "infeasible",
                      spec.noisy() ? ", a single draw" : "");
}

void PrintChosenTrial(const v1::Session& state, const v1::Trial& trial) {
  std::cout << "parameters (trial " << trial.id() << ", " << OutcomeInWords(state.spec(), trial)
            << ")\n";
  PrintParametersAndMetrics(state.spec(), trial);
  PrintCurveEnd(trial, state.progress().curves());
  if (!trial.reason().empty()) std::cout << "\nreason\n  " << Printable(trial.reason()) << '\n';
  std::cout.flush();
}

absl::Status ShowCurve(const client::Session& session, int64_t trial_id, bool as_json) {
  NATGRAD_ASSIGN_OR_RETURN(const v1::Curves answer, session.GetCurves({trial_id}));
  for (const v1::Curve& curve : answer.curves()) {
    if (curve.steps().empty()) Note(absl::StrCat("trial ", trial_id, " has no measurement"));
    as_json ? PrintRecord(Json(curve)) : PrintCurveTable(curve);
  }
  return absl::OkStatus();
}

absl::Status ShowTrial(const client::Session& session, const v1::Session& state,
                       const ShowArguments& arguments) {
  NATGRAD_ASSIGN_OR_RETURN(const int64_t choice, ParseTrialChoice("--trial", *arguments.trial));
  NATGRAD_ASSIGN_OR_RETURN(const int64_t id, ResolveTrialChoice(choice, state));
  NATGRAD_ASSIGN_OR_RETURN(const v1::Trial trial, session.GetTrial(id));
  if (arguments.curve) return ShowCurve(session, id, arguments.json);
  if (!arguments.json) PrintChosenTrial(state, trial);
  std::vector<v1::Importance> importances;
  if (trial.has_value()) {
    NATGRAD_ASSIGN_OR_RETURN(importances, FetchImportances(session, state, arguments, id));
  }
  if (arguments.json) {
    client::JsonWriter json;
    json.StartObject().Key("trial").Encoded(server::TrialJson(state.spec(), trial));
    WriteImportances(importances, json);
    PrintRecord(json.EndObject().Text());
    return absl::OkStatus();
  }
  for (const v1::Importance& importance : importances) PrintNearEffects(importance);
  // The leeways depend on the limits, and not on the metric that was asked about.
  if (!importances.empty()) PrintLeeways(importances.front(), trial);
  return absl::OkStatus();
}

absl::Status Show(const ShowArguments& arguments) {
  for (const std::string& metric : arguments.metrics) {
    NATGRAD_RETURN_IF_ERROR(RequireUtf8("--metric", metric));
  }
  NATGRAD_ASSIGN_OR_RETURN(const SessionConnection connection, ConnectToSession(arguments.session));
  NATGRAD_ASSIGN_OR_RETURN(const v1::Session state, connection.session.Get());
  return arguments.trial ? ShowTrial(connection.session, state, arguments)
                         : ShowSession(connection.session, state, arguments);
}

}  // namespace

Command ShowCommand() {
  const auto arguments = std::make_shared<ShowArguments>();
  Command command{
      .name = "show",
      .summary = "Show a session's progress, best trial or front, and what matters",
      .examples = {"natgrad show filter", "natgrad show filter --data natgrad-data --json",
                   "natgrad show filter --trial best --metric ringing_volts",
                   "natgrad show wing --trial 17 --curve"},
      .run = [arguments] { return Show(*arguments); }};
  AddSessionFlags(command, arguments->session);
  command.Add("--trial", &arguments->trial,
              "Only this trial: what matters near it, and how far each parameter may move",
              {.value_name = "N|best", .keeps_empty = true});
  command.Add("--metric", &arguments->metrics,
              "Whose importances to show; may be repeated [each objective]",
              {.value_name = "NAME", .refuses_empty = true});
  command.Add("--importance", &arguments->importance,
              "Wait for the importances, and add them to --json");
  command.Add("--no-importance", &arguments->no_importance, "Leave the importances out",
              {.excludes = {"--importance", "--metric"}});
  command.Add("--curve", &arguments->curve, "Only the trial's measurements, as a table",
              {.excludes = {"--importance", "--metric"}, .needs = "--trial"});
  AddJsonFlag(command, arguments->json);
  return command;
}

}  // namespace natgrad::cli
