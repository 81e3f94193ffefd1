// `natgrad fork` has the server create a changed session that starts from another's results.
#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "base/suggestion.h"
#include "cli/command.h"
#include "cli/flag_values.h"
#include "cli/jobs/job_formulas.h"
#include "cli/server_connection.h"
#include "cli/shared_flags.h"
#include "cli/text/shell_word.h"
#include "cli/text/terminal.h"
#include "cli/text/transfer_report.h"
#include "client/table/cell.h"
#include "client/worker/job/job.h"

namespace natgrad::cli {
namespace {

// The flags that change the session, in place of a job file.
struct ChangeFlags {
  std::optional<std::string> name;
  std::vector<std::string> bounds;
  std::vector<std::string> constraints;
  std::vector<std::string> rules;
  std::vector<std::string> dropped_rules;
  std::vector<std::string> derived;
  std::optional<std::string> minimize;
  std::optional<std::string> maximize;
  std::optional<std::string> algorithm;
  std::optional<uint64_t> seed;
  std::optional<int64_t> max_evaluations;
  std::optional<int64_t> max_stall;
  std::optional<double> target;
};

struct ForkArguments {
  SessionArguments session;
  std::string job;
  ChangeFlags changes;
  bool json = false;
};

// Parses NAME=LOW:HIGH into the bounds of `range`, and returns the name.
template <typename Range>
absl::StatusOr<std::string> ParseNamedRange(const std::string& flag, const std::string& text,
                                            Range& range) {
  NATGRAD_RETURN_IF_ERROR(RequireUtf8(flag, text));
  NATGRAD_ASSIGN_OR_RETURN(const Setting setting, SplitSetting(flag, text));
  const std::vector<std::string> sides = absl::StrSplit(setting.value, ':');
  if (sides.size() != 2) return FieldError(flag, table::Quoted(text) + " must be NAME=LOW:HIGH");
  if (!sides[0].empty()) {
    NATGRAD_ASSIGN_OR_RETURN(const double lower, FlagNumber(flag, sides[0]));
    range.set_lower(lower);
  }
  if (!sides[1].empty()) {
    NATGRAD_ASSIGN_OR_RETURN(const double upper, FlagNumber(flag, sides[1]));
    range.set_upper(upper);
  }
  return setting.name;
}

absl::Status AddFormulaChanges(const ChangeFlags& flags, v1::SessionChanges& changes) {
  for (const std::string& rule : flags.rules) {
    NATGRAD_RETURN_IF_ERROR(RequireUtf8("--rule", rule));
    changes.add_added_rules(rule);
  }
  for (const std::string& rule : flags.dropped_rules) {
    NATGRAD_RETURN_IF_ERROR(RequireUtf8("--drop-rule", rule));
    changes.add_dropped_rules(rule);
  }
  for (const std::string& text : flags.derived) {
    NATGRAD_RETURN_IF_ERROR(RequireUtf8("--derived", text));
    // The first "=" counts, since a formula may have more.
    const size_t equals = text.find('=');
    const std::string name(absl::StripAsciiWhitespace(text.substr(0, equals)));
    if (equals == std::string::npos || name.empty()) {
      return FieldError("--derived", table::Quoted(text) + " must be NAME=FORMULA");
    }
    if (changes.derived().contains(name)) return FieldError("--derived " + name, "is given twice");
    (*changes.mutable_derived())[name] =
        std::string(absl::StripAsciiWhitespace(text.substr(equals + 1)));
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::SessionChanges> ChangesOf(const ChangeFlags& flags) {
  if (!flags.name) return FieldError("--name", "is required, or else a job file");
  NATGRAD_RETURN_IF_ERROR(RequireUtf8("--name", *flags.name));
  v1::SessionChanges changes;
  changes.set_id(*flags.name);
  for (const std::string& text : flags.bounds) {
    v1::BoundsChange& bounds = *changes.add_bounds();
    NATGRAD_ASSIGN_OR_RETURN(*bounds.mutable_parameter(),
                             ParseNamedRange("--bounds", text, bounds));
  }
  for (const std::string& text : flags.constraints) {
    v1::Constraint& limits = *changes.add_constraints();
    NATGRAD_ASSIGN_OR_RETURN(*limits.mutable_metric(),
                             ParseNamedRange("--constraint", text, limits));
  }
  NATGRAD_RETURN_IF_ERROR(AddFormulaChanges(flags, changes));
  if (const auto& metric = flags.minimize ? flags.minimize : flags.maximize) {
    const char* flag = flags.minimize ? "--minimize" : "--maximize";
    NATGRAD_RETURN_IF_ERROR(RequireUtf8(flag, *metric));
    // The server would keep the old metric, and might turn its direction around.
    if (metric->empty()) return FieldError(flag, "needs the name of a metric");
    changes.mutable_objective()->set_metric(*metric);
    changes.mutable_objective()->set_direction(flags.minimize ? v1::DIRECTION_MINIMIZE
                                                              : v1::DIRECTION_MAXIMIZE);
  }
  if (flags.algorithm) {
    NATGRAD_RETURN_IF_ERROR(RequireUtf8("--algorithm", *flags.algorithm));
    changes.set_algorithm(*flags.algorithm);
  }
  if (flags.seed) changes.set_seed(*flags.seed);
  if (flags.max_evaluations) changes.mutable_budget()->set_max_evaluations(*flags.max_evaluations);
  if (flags.max_stall) changes.mutable_budget()->set_max_stall(*flags.max_stall);
  if (flags.target) changes.mutable_budget()->set_target(*flags.target);
  return changes;
}

// As BlameFlag, for the flags that give formulas.
absl::Status BlameFormulaFlag(const absl::Status& refusal, const FieldViolation& violation,
                              const v1::SessionChanges& changes, const client::Session& source) {
  for (const auto& [name, formula] : changes.derived()) {
    if (absl::EndsWith(violation.field, absl::StrCat(".derived[\"", name, "\"]"))) {
      return FieldError("--derived " + name, violation.cause);
    }
  }
  if (!absl::StrContains(violation.field, "rules[")) return refusal;
  NATGRAD_ASSIGN_OR_RETURN(const v1::Session state, source.Get());
  const std::vector<std::string> known(state.spec().rules().begin(), state.spec().rules().end());
  for (int i = 0; i < changes.dropped_rules_size(); ++i) {
    if (violation.field != absl::StrCat("changes.dropped_rules[", i, "]")) continue;
    const std::string& rule = changes.dropped_rules(i);
    return FieldError("--drop-rule",
                      absl::StrCat(table::Quoted(rule), " ", violation.cause, "; ",
                                   known.empty() ? "it has none" : Suggest(rule, known)));
  }
  return refusal;
}

// Names the flag in place of the request's field, if the server has refused one that a flag gave.
absl::Status BlameFlag(const absl::Status& refusal, const v1::SessionChanges& changes,
                       const client::Session& source) {
  const std::optional<FieldViolation> violation = ViolationOf(refusal);
  if (!violation) return refusal;
  if (violation->field == "changes.id") return FieldError("--name", violation->cause);
  for (int i = 0; i < changes.bounds_size(); ++i) {
    const std::string field = absl::StrCat("changes.bounds[", i, "]");
    if (violation->field == field) return FieldError("--bounds", violation->cause);
    if (violation->field != field + ".parameter") continue;
    NATGRAD_ASSIGN_OR_RETURN(const v1::Session state, source.Get());
    std::vector<std::string> names;
    for (const v1::Parameter& known : state.spec().parameters()) names.push_back(known.name());
    return FieldError("--bounds", absl::StrCat(violation->cause, "; ",
                                               Suggest(changes.bounds(i).parameter(), names)));
  }
  return BlameFormulaFlag(refusal, *violation, changes, source);
}

absl::StatusOr<v1::ForkSessionResponse> ForkByFlags(const client::Session& source,
                                                    const ChangeFlags& flags) {
  NATGRAD_ASSIGN_OR_RETURN(const v1::SessionChanges changes, ChangesOf(flags));
  absl::StatusOr<v1::ForkSessionResponse> response = source.Fork(changes);
  if (!response.ok()) return BlameFlag(response.status(), changes, source);
  return response;
}

absl::StatusOr<v1::ForkSessionResponse> ForkByJob(const client::Session& source,
                                                  const std::string& path) {
  NATGRAD_ASSIGN_OR_RETURN(const worker::Job job,
                           worker::LoadJob(path, std::nullopt, ExamineFormulas));
  absl::StatusOr<v1::ForkSessionResponse> response = source.Fork(job.session);
  if (!response.ok()) return worker::Locate(job, response.status());
  return response;
}

// No job file describes a session that was forked by flags, so the command must name the session.
void NoteHowToContinue(const std::string& name, const ServerArguments& server) {
  const std::string command = server.data ? "run" : "worker";
  std::string place;
  if (server.data && *server.data != kDefaultData) place = " --data " + ShellWord(*server.data);
  if (!server.data && !server.address.empty()) place = " --server " + ShellWord(server.address);
  Note(absl::StrCat("to go on with the simulator of the old job file JOB, use\nnatgrad ", command,
                    " JOB --session", name.starts_with('-') ? "=" : " ", ShellWord(name), place));
}

// A fork may rightly need a metric that only its own simulator gives, so this is no refusal.
void WarnIfNoResultHasMetric(const v1::ForkSessionResponse& response,
                             const client::Session& source) {
  const auto missing = std::ranges::find(response.left_out(), v1::LEFT_OUT_CAUSE_MISSING_METRIC,
                                         &v1::LeftOutTrials::cause);
  if (missing == response.left_out().end() || response.session().progress().completed() > 0) return;
  std::vector<std::string> metrics;
  if (const auto example = source.GetTrial(missing->example_trial_id()); example.ok()) {
    for (const auto& [name, number] : example->metrics()) metrics.push_back(name);
  }
  std::ranges::sort(metrics);
  Note(absl::StrCat("warning: the fork got no completed trial, because its goal needs the metric ",
                    table::Quoted(missing->name()),
                    metrics.empty() ? "" : "; " + Suggest(missing->name(), metrics)));
  Note(
      "a formula needs a name first, from --derived NAME=FORMULA or the job's [derived]; `natgrad "
      "delete` removes a fork that was a mistake");
}

absl::Status Fork(const ForkArguments& arguments) {
  NATGRAD_ASSIGN_OR_RETURN(const SessionConnection connection, ConnectToSession(arguments.session));
  const bool by_flags = arguments.job.empty();
  const absl::StatusOr<v1::ForkSessionResponse> response =
      by_flags ? ForkByFlags(connection.session, arguments.changes)
               : ForkByJob(connection.session, arguments.job);
  if (absl::IsUnavailable(response.status())) {
    return absl::UnavailableError(
        absl::StrCat(response.status().message(), "\nRun the same command again to go on."));
  }
  if (absl::IsAlreadyExists(response.status())) {
    return absl::AlreadyExistsError(
        absl::StrCat(response.status().message(),
                     "\nGive the fork another name, or free this one with `natgrad delete`."));
  }
  NATGRAD_RETURN_IF_ERROR(response.status());

  TransferReport report{.added = response->added(),
                        .already_there = response->already_present(),
                        .enqueued = response->enqueued(),
                        .session = response->session()};
  for (const v1::LeftOutTrials& entry : response->left_out()) {
    report.left_out.push_back({entry.count(), entry.description(), entry.example()});
  }
  PrintTransferReport(report, arguments.json);
  WarnIfNoResultHasMetric(*response, connection.session);
  if (by_flags && !arguments.json) NoteHowToContinue(report.session.id(), arguments.session.server);
  return absl::OkStatus();
}

void AddChangeFlags(Command& command, ChangeFlags& changes) {
  const auto rules = [](const char* value_name) {
    return FlagRules{
        .value_name = value_name, .group = "Changes, in place of a job file", .excludes = {"JOB"}};
  };
  command.Add("--name", &changes.name, "Of the new session", rules("NAME"));
  command.Add("--bounds", &changes.bounds, "An empty side stays; may be repeated",
              rules("PARAMETER=LOW:HIGH"));
  command.Add("--constraint", &changes.constraints, "An empty side has none; may be repeated",
              rules("METRIC=LOW:HIGH"));
  command.Add("--rule", &changes.rules, "Adds a rule; may be repeated", rules("FORMULA"));
  command.Add("--drop-rule", &changes.dropped_rules, "By its exact text; may be repeated",
              rules("FORMULA"));
  command.Add("--derived", &changes.derived, "An empty formula drops it; may be repeated",
              rules("NAME=FORMULA"));
  command.Add("--minimize", &changes.minimize, "The new objective", rules("METRIC"));
  FlagRules maximize = rules("METRIC");
  maximize.excludes.emplace_back("--minimize");
  command.Add("--maximize", &changes.maximize, "The new objective", maximize);
  command.Add("--algorithm", &changes.algorithm, "With its default options", rules("NAME"));
  command.Add("--seed", &changes.seed, "[the old one]", rules("N"));
  command.Add("--max-evaluations", &changes.max_evaluations, "New evaluations [the old limit]",
              rules("N"));
  command.Add("--max-stall", &changes.max_stall, "Evaluations without a gain [the old limit]",
              rules("N"));
  command.Add("--target", &changes.target, "[the old one, if the objective is the same]",
              rules("X"));
}

}  // namespace

Command ForkCommand() {
  const auto arguments = std::make_shared<ForkArguments>();
  Command command{
      .name = "fork",
      .summary = "Start a changed session from another's results",
      .examples =
          {"natgrad fork filter wider.toml --data natgrad-data",
           "natgrad fork filter --name wider --bounds r1=100:1e6 --constraint ringing_volts=:1e-4"},
      .run = [arguments] { return Fork(*arguments); }};
  AddSessionFlags(command, arguments->session);
  command.Add("JOB", &arguments->job, "The new session's job file");
  AddChangeFlags(command, arguments->changes);
  AddJsonFlag(command, arguments->json);
  return command;
}

}  // namespace natgrad::cli
