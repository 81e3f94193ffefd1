#include "cli/fork/change_flags.h"

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "base/suggestion.h"
#include "cli/flag_values.h"
#include "cli/text/terminal.h"
#include "client/table/cell.h"

namespace natgrad::cli {
namespace {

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

std::string FlagOf(v1::Direction direction) {
  return direction == v1::DIRECTION_MAXIMIZE ? "--maximize" : "--minimize";
}

// Applies each METRIC=X to the new objectives. An empty X removes the threshold.
absl::Status SetThresholds(const std::vector<std::string>& texts, v1::SessionChanges& changes) {
  std::vector<std::string> names;
  for (const v1::Objective& objective : changes.objectives()) names.push_back(objective.metric());
  std::set<std::string> given;
  for (const std::string& text : texts) {
    NATGRAD_ASSIGN_OR_RETURN(const Setting setting, SplitSetting("--threshold", text));
    const std::string flag = "--threshold " + setting.name;
    const auto name = std::ranges::find(names, setting.name);
    if (name == names.end()) {
      return FieldError(flag, "is no objective; " + Suggest(setting.name, names));
    }
    if (!given.insert(setting.name).second) return FieldError(flag, "is given twice");
    v1::Objective& objective = *changes.mutable_objectives(name - names.begin());
    objective.clear_threshold();
    if (setting.value.empty()) continue;
    NATGRAD_ASSIGN_OR_RETURN(const double threshold, FlagNumber(flag, setting.value));
    objective.set_threshold(threshold);
  }
  return absl::OkStatus();
}

// An objective that stays one of several, in the same direction, keeps its threshold.
void KeepThresholds(const v1::Spec& source, v1::SessionChanges& changes) {
  if (changes.objectives_size() < 2) return;
  for (v1::Objective& objective : *changes.mutable_objectives()) {
    const auto old =
        std::ranges::find(source.objectives(), objective.metric(), &v1::Objective::metric);
    if (old != source.objectives().end() && old->direction() == objective.direction()) {
      objective = *old;
    }
  }
}

absl::Status AddObjectiveChanges(const ChangeFlags& flags, const v1::Spec& source,
                                 v1::SessionChanges& changes) {
  std::set<std::string> given;
  for (const auto& [metric, direction] : flags.objectives) {
    const std::string flag = FlagOf(direction);
    NATGRAD_RETURN_IF_ERROR(RequireUtf8(flag, metric));
    // The server would keep the old metric, and might turn its direction around.
    if (metric.empty()) return FieldError(flag, "needs the name of a metric");
    if (!given.insert(metric).second) {
      return FieldError(flag, table::Quoted(metric) + " is an objective already");
    }
    v1::Objective& objective = *changes.add_objectives();
    objective.set_metric(metric);
    objective.set_direction(direction);
  }
  KeepThresholds(source, changes);
  if (flags.objectives.empty() && !flags.thresholds.empty()) {
    *changes.mutable_objectives() = source.objectives();
  }
  // A server that knows only one objective would ignore a list.
  if (flags.objectives.size() == 1 && flags.thresholds.empty()) {
    *changes.mutable_objective() = changes.objectives(0);
    changes.clear_objectives();
  }
  return SetThresholds(flags.thresholds, changes);
}

absl::StatusOr<v1::SessionChanges> ChangesOf(const ChangeFlags& flags, const v1::Spec& source) {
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
  NATGRAD_RETURN_IF_ERROR(AddObjectiveChanges(flags, source, changes));
  if (flags.algorithm) {
    NATGRAD_RETURN_IF_ERROR(RequireUtf8("--algorithm", *flags.algorithm));
    changes.set_algorithm(*flags.algorithm);
  }
  if (flags.seed) changes.set_seed(*flags.seed);
  if (flags.stop_early || flags.no_stop_early) changes.set_stop_early(flags.stop_early);
  if (flags.max_evaluations) changes.mutable_budget()->set_max_evaluations(*flags.max_evaluations);
  if (flags.max_stall) changes.mutable_budget()->set_max_stall(*flags.max_stall);
  if (flags.target) changes.mutable_budget()->set_target(*flags.target);
  return changes;
}

// As BlameFlag, for the flags that give formulas.
absl::Status BlameFormulaFlag(const absl::Status& refusal, const FieldViolation& violation,
                              const v1::SessionChanges& changes, const v1::Spec& source) {
  for (const auto& [name, formula] : changes.derived()) {
    if (absl::EndsWith(violation.field, absl::StrCat(".derived[\"", name, "\"]"))) {
      return FieldError("--derived " + name, violation.cause);
    }
  }
  if (!absl::StrContains(violation.field, "rules[")) return refusal;
  const std::vector<std::string> known(source.rules().begin(), source.rules().end());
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
                       const v1::Spec& source) {
  const std::optional<FieldViolation> violation = ViolationOf(refusal);
  if (!violation) return refusal;
  if (violation->field == "changes.id") return FieldError("--name", violation->cause);
  if (violation->field.ends_with("budget.target")) return FieldError("--target", violation->cause);
  if (!changes.algorithm().empty() && violation->field.ends_with(".algorithm")) {
    return FieldError("--algorithm", violation->cause);
  }
  if (changes.stop_early() && violation->field.ends_with(".stop_early")) {
    return FieldError("--stop-early", violation->cause);
  }
  if (violation->field.ends_with(".objectives")) {
    return FieldError("--minimize and --maximize", violation->cause);
  }
  for (int i = 0; i < changes.objectives_size(); ++i) {
    if (!violation->field.ends_with(absl::StrCat(".objectives[", i, "].threshold"))) continue;
    return FieldError("--threshold " + changes.objectives(i).metric(), violation->cause);
  }
  for (int i = 0; i < changes.bounds_size(); ++i) {
    const std::string field = absl::StrCat("changes.bounds[", i, "]");
    if (violation->field == field) return FieldError("--bounds", violation->cause);
    if (violation->field != field + ".parameter") continue;
    std::vector<std::string> names;
    for (const v1::Parameter& known : source.parameters()) names.push_back(known.name());
    return FieldError("--bounds", absl::StrCat(violation->cause, "; ",
                                               Suggest(changes.bounds(i).parameter(), names)));
  }
  return BlameFormulaFlag(refusal, *violation, changes, source);
}

void NoteDroppedSettings(const ChangeFlags& flags, const v1::Spec& source, const v1::Spec& fork) {
  for (const v1::Objective& old : source.objectives()) {
    const auto now = std::ranges::find(fork.objectives(), old.metric(), &v1::Objective::metric);
    const bool has_threshold = now != fork.objectives().end() && now->has_threshold();
    const bool was_removed = std::ranges::count(flags.thresholds, old.metric() + "=") > 0;
    if (!old.has_threshold() || has_threshold || was_removed) continue;
    Note(absl::StrCat("the threshold ", NumberText(old.threshold()), " of ",
                      table::Quoted(old.metric()),
                      " is dropped, since the objectives have changed"));
  }
  if (source.stop_early() && !fork.stop_early() && !flags.no_stop_early) {
    Note("stop_early is dropped, since it needs a single objective");
  }
}

}  // namespace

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
  for (const v1::Direction direction : {v1::DIRECTION_MINIMIZE, v1::DIRECTION_MAXIMIZE}) {
    const FlagListener add = [&changes, direction](const std::string& metric) {
      changes.objectives.emplace_back(metric, direction);
    };
    command.Add(FlagOf(direction), add, "A new objective; several make a front", rules("METRIC"));
  }
  command.Add("--threshold", &changes.thresholds,
              "An objective's worst value of interest; empty removes it; may be repeated",
              rules("METRIC=X"));
  command.Add("--algorithm", &changes.algorithm, "With its default options", rules("NAME"));
  command.Add("--seed", &changes.seed, "[the old one]", rules("N"));
  command.Add("--stop-early", &changes.stop_early, "Stop hopeless trials in mid-run [as before]",
              rules(""));
  FlagRules opposite = rules("");
  opposite.excludes.emplace_back("--stop-early");
  command.Add("--no-stop-early", &changes.no_stop_early, "Run every trial to its end", opposite);
  command.Add("--max-evaluations", &changes.max_evaluations, "New evaluations [the old limit]",
              rules("N"));
  command.Add("--max-stall", &changes.max_stall, "Evaluations without a gain [the old limit]",
              rules("N"));
  command.Add("--target", &changes.target, "[the old one, if the objective is the same]",
              rules("X"));
}

absl::StatusOr<v1::ForkSessionResponse> ForkByFlags(const client::Session& source,
                                                    const ChangeFlags& flags) {
  NATGRAD_ASSIGN_OR_RETURN(const v1::Session state, source.Get());
  NATGRAD_ASSIGN_OR_RETURN(const v1::SessionChanges changes, ChangesOf(flags, state.spec()));
  absl::StatusOr<v1::ForkSessionResponse> response = source.Fork(changes);
  if (!response.ok()) return BlameFlag(response.status(), changes, state.spec());
  NoteDroppedSettings(flags, state.spec(), response->session().spec());
  return response;
}

}  // namespace natgrad::cli
