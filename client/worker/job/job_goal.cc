// Reads the [goal] section of a job file: the objectives, their thresholds and the limits.
#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/suggestion.h"
#include "client/worker/job/job_sections.h"

namespace natgrad::worker {
namespace {

constexpr char kObjectivesExample[] = R"({ mass = "minimize", gain = "maximize" })";

std::string ObjectiveField(int64_t index) {
  return absl::StrCat("session.spec.objectives[", index, "]");
}

v1::Direction ReadDirection(const Entry& entry) {
  if (entry.type() != Entry::Type::kText) entry.Fail(R"(must be "minimize" or "maximize")");
  return entry.Word({"minimize", "maximize"}) == "maximize" ? v1::DIRECTION_MAXIMIZE
                                                            : v1::DIRECTION_MINIMIZE;
}

// Reads the keys `metric` and `direction`, which are the short way to state one objective.
void ReadSoleObjective(const Entry& goal, v1::Spec& spec) {
  v1::Objective& objective = *spec.add_objectives();
  const Entry metric = goal["metric"].As(ObjectiveField(0) + ".metric");
  if (metric && metric.type() == Entry::Type::kList) {
    metric.Fail(
        absl::StrCat("names one metric; for several, write objectives = ", kObjectivesExample));
  }
  objective.set_metric(metric ? metric.Text() : kDefaultMetric);
  const Entry direction = goal["direction"].As(ObjectiveField(0) + ".direction");
  objective.set_direction(direction ? ReadDirection(direction) : v1::DIRECTION_MINIMIZE);
}

// Reads the table `objectives`, in the order of the file.
void ReadObjectiveTable(const Entry& goal, v1::Spec& spec) {
  for (const char* key : {"metric", "direction"}) {
    if (!goal[key]) continue;
    goal[key].Fail(
        "cannot be given together with `objectives`, which names each metric and its direction");
  }
  const Entry table = goal["objectives"].As("session.spec.objectives");
  if (table.type() != Entry::Type::kTable || table.Members().empty()) {
    table.Fail(absl::StrCat("must be a table such as ", kObjectivesExample));
  }
  for (const Entry& entry : table.Members()) {
    const std::string field = ObjectiveField(spec.objectives_size());
    entry.As(field).As(field + ".metric").As(field + ".direction");
    // The server would take an empty name for the default one.
    if (entry.key().empty()) entry.Fail("needs the name of a metric");
    v1::Objective& objective = *spec.add_objectives();
    objective.set_metric(entry.key());
    objective.set_direction(ReadDirection(entry));
  }
}

void ReadThresholds(const Entry& table, v1::Spec& spec) {
  const std::vector<std::string> names = ObjectiveNames(spec);
  for (int i = 0; i < std::ssize(names); ++i) {
    // An absent entry has a place too, for a threshold that only the stored session has.
    const Entry entry = table[names[i]].As(ObjectiveField(i) + ".threshold");
    if (entry) spec.mutable_objectives(i)->set_threshold(entry.Number());
  }
  for (const Entry& entry : table.Members()) {
    if (std::ranges::count(names, entry.key()) > 0) continue;
    entry.Fail("is no objective (limits on other metrics go into `constraints`); " +
               Suggest(entry.key(), names));
  }
}

void ReadConstraints(const Entry& table, v1::Spec& spec) {
  for (const Entry& entry : table.As("session.spec.constraints").Members()) {
    const std::string field =
        absl::StrCat("session.spec.constraints[", spec.constraints_size(), "]");
    entry.As(field).As(field + ".metric").Allow({"lower", "upper"});
    v1::Constraint& constraint = *spec.add_constraints();
    constraint.set_metric(entry.key());
    if (const Entry end = entry["lower"].As(field + ".lower")) constraint.set_lower(end.Number());
    if (const Entry end = entry["upper"].As(field + ".upper")) constraint.set_upper(end.Number());
  }
}

}  // namespace

void ReadGoal(const Entry& goal, v1::Spec& spec) {
  goal.As("session.spec.objectives")
      .Allow({"metric", "direction", "objectives", "thresholds", "constraints"});
  if (goal["objectives"]) {
    ReadObjectiveTable(goal, spec);
  } else {
    ReadSoleObjective(goal, spec);
  }
  ReadThresholds(goal["thresholds"], spec);
  ReadConstraints(goal["constraints"], spec);
}

Entry ObjectiveEntry(const Entry& goal, const std::string& metric, const std::string& key) {
  return goal["objectives"] ? goal["objectives"][metric] : goal[key];
}

}  // namespace natgrad::worker
