#include "cli/text/session_text.h"

#include <algorithm>
#include <cmath>
#include <iostream>
#include <map>
#include <numeric>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/time/time.h"
#include "base/field_error.h"
#include "cli/text/formula_text.h"
#include "cli/text/limit_text.h"
#include "cli/text/terminal.h"
#include "client/cpp/text.h"
#include "client/cpp/trial.h"
#include "proto/layout/value_layout.h"
#include "server/json/json.h"

namespace natgrad::cli {
namespace {

std::string StateText(const v1::Session& session) {
  const v1::Progress& progress = session.progress();
  std::string text = StateName(progress.state());
  if (!progress.stop_message().empty()) absl::StrAppend(&text, ": ", progress.stop_message());
  if (!session.unfinished_fork_of().empty()) {
    absl::StrAppend(&text, "; its fork from \"", session.unfinished_fork_of(),
                    "\" is not finished, so results are missing");
  }
  return text;
}

std::string AlgorithmText(const v1::Session& session) {
  const v1::Spec& spec = session.spec();
  return absl::StrCat(session.chosen_algorithm(),
                      spec.algorithm() == "auto" ? " (chosen by auto)" : "", ", ",
                      LastWord(v1::Schedule_Name(spec.schedule())), spec.noisy() ? ", noisy" : "",
                      spec.stop_early() ? ", stops hopeless trials early" : "");
}

std::string CountsText(const v1::Progress& progress) {
  std::string text = absl::StrCat(progress.completed(), " completed");
  if (const int64_t stopped = progress.curves().stopped_early(); stopped > 0) {
    absl::StrAppend(&text, " (", stopped, " of them stopped early)");
  }
  for (const auto& [count, state] : {std::pair(progress.failed(), "failed"),
                                     {progress.abandoned(), "abandoned"},
                                     {progress.running(), "running"},
                                     {progress.queued(), "queued"}}) {
    if (count > 0) absl::StrAppend(&text, ", ", count, " ", state);
  }
  if (progress.imported() > 0)
    absl::StrAppend(&text, "; of those, ", progress.imported(), " imported");
  if (progress.retracted() > 0) absl::StrAppend(&text, "; ", progress.retracted(), " retracted");
  return text;
}

std::string ElapsedText(const v1::Session& session) {
  std::string elapsed = DurationText(session.progress().elapsed());
  if (!session.budget().has_max_duration()) return elapsed;
  return absl::StrCat(elapsed, " of ", DurationText(session.budget().max_duration()));
}

template <typename Numbers>
std::string FirstNumbers(const Numbers& numbers) {
  const auto end = numbers.begin() + std::min<size_t>(numbers.size(), kShown);
  return absl::StrJoin(numbers.begin(), end, " ",
                       [](std::string* out, double number) { *out += Rounded(number); }) +
         (end == numbers.end() ? "" : " ...");
}

// A matrix takes a line for each of its rows, with its columns aligned.
void AddValue(const std::string& name, const v1::Value& value, Rows& rows) {
  if (client::Columns(value) == 0) return rows.push_back({name, client::PlainText(value)});
  const client::Matrix matrix = client::MatrixRows(value);
  std::vector<size_t> widths(client::Columns(value));
  for (const std::vector<double>& row : matrix) {
    for (size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], NumberText(row[i]).size());
    }
  }
  for (const std::vector<double>& row : matrix) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string number = NumberText(row[i]);
      line += number + std::string(widths[i] + 2 - number.size(), ' ');
    }
    rows.push_back({&row == &matrix.front() ? name : "", line});
  }
}

void PrintEstimate(const v1::Progress& progress) {
  Rows rows = {{"mean", NumberText(progress.best_value())}};
  if (progress.has_best_estimate()) {
    const v1::Estimate& estimate = progress.best_estimate();
    rows.push_back({"standard error", estimate.has_standard_error()
                                          ? Rounded(estimate.standard_error())
                                          : "unknown: one draw, which no repeat has confirmed"});
    rows.push_back({"feasible", absl::StrCat(estimate.feasible_results(), " of ",
                                             estimate.results(), " results")});
  }
  std::cout << "\nall results at this point\n";
  PrintTable(rows, "  ");
}

// Says how many results the best value of a noisy session is the mean of.
std::string EstimateText(const v1::Estimate& estimate) {
  if (!estimate.has_standard_error()) return "one draw";
  if (estimate.feasible_results() == estimate.results()) {
    return absl::StrCat("mean of ", estimate.results());
  }
  return absl::StrCat("mean, ", estimate.feasible_results(), " of ", estimate.results(),
                      " feasible");
}

std::string BestValueText(const v1::Progress& progress) {
  if (!progress.has_best_value()) return "best none yet";
  return absl::StrCat(
      "best ", Rounded(progress.best_value()),
      progress.has_best_estimate() ? " (" + EstimateText(progress.best_estimate()) + ")" : "");
}

std::string FrontSizeText(const v1::Progress& progress) {
  if (progress.front_size() == 0) return "no front yet";
  return absl::StrCat(progress.front_size(), " on the front");
}

v1::Value TidiedAtBounds(const v1::Parameter& parameter, v1::Value value) {
  if (!parameter.has_real()) return value;
  for (const double bound : {parameter.real().lower(), parameter.real().upper()}) {
    value.set_real(TidiedAtBound(value.real(), bound));
  }
  return value;
}

// Such as "cg: 0.7, sor: 0.3". Spins and bits have no options to name.
std::string ProbabilitiesText(const v1::Spec& spec, const v1::Marginal& marginal) {
  const auto parameter =
      std::ranges::find(spec.parameters(), marginal.variable(), &v1::Parameter::name);
  const auto* options =
      parameter == spec.parameters().end() ? nullptr : LayoutOf(*parameter).options;
  if (options == nullptr || options->size() != marginal.probabilities_size()) {
    return FirstNumbers(marginal.probabilities());
  }
  std::vector<int> order(options->size());
  std::iota(order.begin(), order.end(), 0);
  // A list that is cut keeps the likeliest options.
  if (order.size() > kShown) {
    std::ranges::stable_sort(order, std::greater(),
                             [&](int i) { return marginal.probabilities(i); });
    order.resize(kShown);
  }
  const auto write = [&](std::string* out, int i) {
    absl::StrAppend(out, ShortText(options->Get(i)), ": ", Rounded(marginal.probabilities(i)));
  };
  return absl::StrJoin(order, ", ", write) + (options->size() > std::ssize(order) ? ", ..." : "");
}

void PrintBest(const v1::Session& session) {
  std::cout << "\nbest parameters (trial " << session.best_trial().id() << ")\n";
  PrintParametersAndMetrics(session.spec(), session.best_trial());
  if (session.spec().noisy()) PrintEstimate(session.progress());
}

void PrintNoBest(const v1::Session& session) {
  std::cout << "\nno feasible trial\n";
  if (!session.has_nearest_trial()) {
    PrintConditions(session.spec());
    PrintDerived(session.spec(), {});
    return;
  }
  std::cout << "\nnearest parameters (trial " << session.nearest_trial().id() << ", infeasible)\n";
  PrintParametersAndMetrics(session.spec(), session.nearest_trial());
}

}  // namespace

std::string Json(const google::protobuf::Message& message) {
  return server::ToJson(message, server::FieldNames::kAsDeclared);
}

std::string LastWord(const std::string& enumerator) {
  return absl::AsciiStrToLower(enumerator.substr(enumerator.rfind('_') + 1));
}

void PrintFirstRows(const std::vector<std::string>& header, Rows rows) {
  if (rows.empty()) return;
  const size_t hidden = rows.size() - std::min(rows.size(), kShown);
  rows.resize(rows.size() - hidden);
  rows.insert(rows.begin(), header);
  if (hidden > 0) rows.push_back({absl::StrCat("(", hidden, " more)")});
  std::cout << '\n';
  PrintTable(rows, "  ");
}

std::string StateName(v1::SessionState state) { return LastWord(v1::SessionState_Name(state)); }

std::string StateName(v1::TrialState state) { return LastWord(v1::TrialState_Name(state)); }

std::string Rounded(double number) { return absl::StrCat(number); }

std::string EvaluationsText(const v1::Progress& progress, const v1::Budget& budget) {
  if (!budget.has_max_evaluations()) return absl::StrCat(progress.evaluations());
  return absl::StrCat(progress.evaluations(), " of ", budget.max_evaluations());
}

std::string DurationText(const google::protobuf::Duration& duration) {
  const int tenths = duration.seconds() < 10 ? duration.nanos() / 100'000'000 : 0;
  if (duration.seconds() == 0) return absl::StrCat("0.", tenths, "s");
  return absl::FormatDuration(absl::Seconds(duration.seconds()) + absl::Milliseconds(100 * tenths));
}

std::string SavingsText(const v1::CurveSummary& summary) {
  const double saved = summary.steps_saved();
  const double all = saved + summary.steps_run();
  if (saved <= 0 || !std::isfinite(all)) return "";
  // Steps may be a simulated time of any size. Counts are easier to read without a fraction.
  const auto steps = [saved](double number) {
    return saved >= 100 && number < 1e15 ? absl::StrFormat("%.0f", number) : Rounded(number);
  };
  std::string text = absl::StrFormat("about %s of %s steps (%.0f%%)", steps(saved), steps(all),
                                     100 * (saved / all));
  if (summary.time_saved().seconds() > 0) text += " and " + DurationText(summary.time_saved());
  return text;
}

std::string TrialsText(int64_t count) {
  return absl::StrCat(count, count == 1 ? " trial" : " trials");
}

std::string ProgressText(const v1::Progress& progress, const v1::Budget& budget, bool seeks_front,
                         int64_t waiting) {
  std::string line = absl::StrCat(EvaluationsText(progress, budget), " evaluations, ",
                                  seeks_front ? FrontSizeText(progress) : BestValueText(progress));
  if (progress.nearest_trial_id() != 0) absl::StrAppend(&line, " (", NearestText(progress), ")");
  if (const int64_t running = progress.running() - waiting; running > 0) {
    absl::StrAppend(&line, ", ", running, " running");
  }
  if (waiting > 0) absl::StrAppend(&line, ", ", waiting, " in the queue");
  if (const int64_t stopped = progress.curves().stopped_early(); stopped > 0) {
    absl::StrAppend(&line, ", ", stopped, " stopped early");
  }
  if (progress.failed() > 0) absl::StrAppend(&line, ", ", progress.failed(), " failed");
  if (progress.retracted() > 0) absl::StrAppend(&line, ", ", progress.retracted(), " retracted");
  absl::StrAppend(&line, ", ", DurationText(progress.elapsed()));
  return progress.state() == v1::SESSION_STATE_PAUSED ? line + ", paused" : line;
}

std::string GoalText(const v1::Session& session) {
  std::vector<std::string> parts;
  for (const v1::Objective& objective : session.spec().objectives()) {
    const bool maximize = objective.direction() == v1::DIRECTION_MAXIMIZE;
    parts.push_back(absl::StrCat(maximize ? "maximize " : "minimize ", objective.metric()));
    if (objective.has_threshold()) {
      absl::StrAppend(&parts.back(), " (threshold ", NumberText(objective.threshold()), ")");
    }
  }
  if (session.budget().has_target()) {
    parts.push_back("target " + NumberText(session.budget().target()));
  }
  for (const v1::Constraint& limit : session.spec().constraints()) {
    if (limit.has_lower()) parts.push_back(limit.metric() + " >= " + NumberText(limit.lower()));
    if (limit.has_upper()) parts.push_back(limit.metric() + " <= " + NumberText(limit.upper()));
  }
  return absl::StrJoin(parts, ", ");
}

std::string LabelsText(const v1::Session& session) {
  const std::map<std::string, std::string> sorted(session.labels().begin(), session.labels().end());
  return absl::StrJoin(sorted, ", ", absl::PairFormatter("="));
}

std::string ShortText(const v1::Value& value) {
  if (client::Columns(value) > 0) {
    std::vector<std::string> rows;
    for (const std::vector<double>& row : client::MatrixRows(value)) {
      if (rows.size() * row.size() >= kShown) return absl::StrJoin(rows, "; ") + "; ...";
      rows.push_back(FirstNumbers(row));
    }
    return absl::StrJoin(rows, "; ");
  }
  if (client::IsArray(value)) return FirstNumbers(client::Elements(value));
  return value.has_real() ? Rounded(value.real()) : client::PlainText(value);
}

std::string StateSentence(const v1::Session& session) {
  return Printable(absl::StrCat(session.id(), " is ", StateText(session)));
}

void PrintState(const v1::Session& session, bool json) {
  PrintRecord(json ? Json(session) : StateSentence(session));
}

void NoteHowToPassStall(const v1::Session& session) {
  if (session.progress().stop_reason() != v1::STOP_REASON_MAX_STALL) return;
  Note(absl::StrCat("to go on, raise max_stall above ", session.progress().stall(),
                    " in the job's [budget], or with `natgrad resume --max-stall`"));
}

void PrintParametersAndMetrics(const v1::Spec& spec, const v1::Trial& trial) {
  Rows parameters;
  for (const v1::Parameter& parameter : spec.parameters()) {
    const size_t first_row = parameters.size();
    if (const auto value = trial.params().find(parameter.name()); value == trial.params().end()) {
      parameters.push_back({parameter.name(), kInactive});
    } else {
      AddValue(parameter.name(), TidiedAtBounds(parameter, value->second), parameters);
    }
    const v1::Series series = parameter.real().series();
    if (series != v1::SERIES_UNSPECIFIED)
      parameters.back().push_back(absl::StrCat("(E", series, ")"));
    if (!parameter.when().empty()) parameters[first_row].push_back(ConditionText(parameter));
  }
  PrintTable(parameters, "  ");

  Rows metrics;
  for (const auto& [name, number] : trial.metrics()) {
    if (!spec.derived().contains(name)) metrics.push_back({name, NumberText(number)});
  }
  std::ranges::sort(metrics);
  if (!trial.constraints().empty())
    metrics.push_back({"constraints", FirstNumbers(trial.constraints())});
  if (!metrics.empty()) {
    std::cout << (trial.stopped_early() ? "\nmetrics from mid-run\n" : "\nmetrics\n");
  }
  PrintTable(metrics, "  ");
  PrintDerived(spec, trial);
}

void PrintSession(const v1::Session& session) {
  const v1::Progress& progress = session.progress();
  Rows rows = {{"session", session.id()},
               {"state", StateText(session)},
               {"goal", GoalText(session)},
               {"algorithm", AlgorithmText(session)},
               {"seed", absl::StrCat(session.spec().seed())},
               {"evaluations", EvaluationsText(progress, session.budget())},
               {"trials", CountsText(progress)},
               {"elapsed", ElapsedText(session)}};
  if (const std::string savings = SavingsText(progress.curves()); !savings.empty()) {
    rows.push_back({"saved", savings});
  }
  if (session.budget().has_max_stall()) {
    rows.push_back({"stall", absl::StrCat(progress.stall(), " of ", session.budget().max_stall(),
                                          " evaluations without a gain")});
  }
  if (!session.labels().empty()) rows.push_back({"labels", LabelsText(session)});
  PrintTable(rows);
  if (!session.has_best_trial()) {
    PrintNoBest(session);
  } else if (SeeksFront(session)) {
    PrintConditions(session.spec());
    PrintDerived(session.spec(), {});
  } else {
    PrintBest(session);
  }
  PrintRules(session);
  PrintLimits(session);
}

void PrintDistribution(const v1::Spec& spec, const v1::Distribution& distribution) {
  const v1::Gaussian& gaussian = distribution.gaussian();
  // A front has no center, so the reader must not take this one for the answer.
  const bool is_partial = spec.objectives_size() > 1 &&
                          (distribution.has_gaussian() || !distribution.marginals().empty());
  std::cout << "\ndistribution" << (is_partial ? ", for only one part of the front" : "") << '\n';
  Rows summary = {{"updates", absl::StrCat(distribution.updates())},
                  {"results used", absl::StrCat(distribution.results_used())},
                  {"population", absl::StrCat(distribution.population())},
                  {"restarts", absl::StrCat(distribution.restarts())}};
  if (distribution.has_gaussian()) summary.push_back({"step size", Rounded(gaussian.step_size())});
  PrintTable(summary, "  ");

  Rows centers;
  for (const v1::Parameter& parameter : spec.parameters()) {
    const auto center = distribution.center().find(parameter.name());
    if (center != distribution.center().end()) {
      centers.push_back({parameter.name(), ShortText(center->second)});
    }
  }
  PrintFirstRows({"PARAMETER", "CENTER"}, std::move(centers));

  Rows spreads;
  for (int i = 0; i < gaussian.standard_deviations_size(); ++i) {
    spreads.push_back({gaussian.variables(i), Rounded(gaussian.standard_deviations(i))});
  }
  PrintFirstRows({"VARIABLE", "SPREAD (1 AT THE START)"}, std::move(spreads));

  Rows marginals;
  for (const v1::Marginal& marginal : distribution.marginals()) {
    marginals.push_back({marginal.variable(), ProbabilitiesText(spec, marginal)});
  }
  PrintFirstRows({"VARIABLE", "PROBABILITIES"}, std::move(marginals));
}

}  // namespace natgrad::cli
