#include "core/space/formulas/conditions.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "core/space/curved_values.h"
#include "core/space/formulas/dependence_order.h"
#include "core/space/formulas/size_budget.h"
#include "core/space/mixture.h"
#include "core/space/parameter_variables.h"

namespace natgrad {
namespace {

// Fixing a parameter is a way to switch others off, so a condition that reads one is not judged.
absl::Status CheckCanHold(const Formula& when, const Space& box, std::span<const Interval> bounds) {
  const auto is_fixed = [&](int input) { return box.variable(input).fixed(); };
  if (std::ranges::any_of(when.inputs(), is_fixed) || when.Range(bounds).upper != 0) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      "can never hold within the bounds of the parameters that it reads");
}

absl::StatusOr<Formula> ParseWhen(const std::string& text, const Space& box,
                                  std::span<const Interval> bounds, const NameLookup& lookup,
                                  SizeBudget& budget) {
  NATGRAD_ASSIGN_OR_RETURN(Formula formula, Formula::Parse(text, lookup));
  NATGRAD_RETURN_IF_ERROR(budget.Spend(formula));
  if (!formula.is_condition()) {
    return absl::InvalidArgumentError("is a number, but must be a condition, such as \"n > 1\"");
  }
  NATGRAD_RETURN_IF_ERROR(CheckCanHold(formula, box, bounds));
  return formula;
}

double GuessOrMiddle(const Variable& variable) {
  if (variable.initial()) return *variable.initial();
  if (variable.log()) {
    return variable.Nearest(std::sqrt(variable.lower()) * std::sqrt(variable.upper()));
  }
  const double middle = (variable.lower() + variable.upper()) / 2;
  return variable.Nearest(std::isfinite(middle) ? middle : 0);
}

Point CanonicalValues(const Space& box) {
  Point point(box.size());
  std::ranges::transform(box.variables(), point.begin(), GuessOrMiddle);
  for (const PlacedManifold& placed : box.manifolds()) {
    std::ranges::copy(FirstGuessOrOrigin(box, placed), point.begin() + placed.offset);
  }
  for (int i = 0; i < std::ssize(box.parameters()); ++i) {
    const Parameter& parameter = box.parameters()[i];
    if (!std::holds_alternative<Mixture>(parameter.kind) || !parameter.initial.empty()) continue;
    NormalizeShares(std::span(box.variables()).subspan(box.offset(i), box.width(i)),
                    std::span(point).subspan(box.offset(i), box.width(i)));
  }
  return point;
}

}  // namespace

struct Conditions::Table {
  // A condition, and the range of its parameter's variables.
  struct Guard {
    Formula when;
    int begin = 0;
    int end = 0;
  };

  std::vector<Guard> guards;  // In the order of `conditional_parameters`.
  std::vector<int> conditional_parameters;
  std::vector<bool> is_conditional;  // For each parameter.
  std::vector<int> deciding_variables;
  Point canonical_values;
};

Conditions::Conditions() : table_(std::make_shared<const Table>()) {}

absl::StatusOr<Conditions> Conditions::Create(const Space& box, const NameLookup& lookup) {
  Table table;
  SizeBudget budget;
  std::vector<Table::Guard> guards;
  std::vector<Dependent> dependents;
  std::vector<int> guard_of(box.size(), -1);  // For each variable.
  std::vector<Interval> bounds;
  for (const Variable& each : box.variables()) bounds.push_back({each.lower(), each.upper()});
  for (int i = 0; i < std::ssize(box.parameters()); ++i) {
    const Parameter& parameter = box.parameters()[i];
    table.is_conditional.push_back(!parameter.when.empty());
    if (parameter.when.empty()) continue;
    const std::string field = absl::StrCat("parameters[", i, "].when");
    const absl::StatusOr<Formula> when = ParseWhen(parameter.when, box, bounds, lookup, budget);
    if (!when.ok()) return NameInCause(parameter.name, Within(field, when.status()));
    std::fill_n(guard_of.begin() + box.offset(i), box.width(i), guards.size());
    guards.push_back({*when, box.offset(i), box.offset(i) + box.width(i)});
    dependents.push_back({parameter.name, field});
  }
  if (guards.empty()) return Conditions();

  std::set<int> deciding;
  for (size_t i = 0; i < guards.size(); ++i) {
    std::vector<int>& uses = dependents[i].uses;
    for (const int variable : guards[i].when.inputs()) {
      deciding.insert(variable);
      const int used = guard_of[variable];
      if (used >= 0 && (uses.empty() || uses.back() != used)) uses.push_back(used);
    }
  }
  NATGRAD_ASSIGN_OR_RETURN(const std::vector<int> order,
                           DependenceOrder(dependents, kMaxConditionDepth));
  for (const int index : order) {
    table.guards.push_back(guards[index]);
    table.conditional_parameters.push_back(box.ParameterOf(guards[index].begin));
  }
  table.deciding_variables.assign(deciding.begin(), deciding.end());
  table.canonical_values = CanonicalValues(box);
  Conditions conditions;
  conditions.table_ = std::make_shared<const Table>(std::move(table));
  return conditions;
}

bool Conditions::empty() const { return table_->guards.empty(); }
const Point& Conditions::canonical_values() const { return table_->canonical_values; }

const std::vector<int>& Conditions::deciding_variables() const {
  return table_->deciding_variables;
}

bool Conditions::IsConditional(int parameter) const {
  return !empty() && table_->is_conditional[parameter];
}

const std::vector<int>& Conditions::conditional_parameters() const {
  return table_->conditional_parameters;
}

std::vector<bool> Conditions::InactiveVariables(const Point& point) const {
  std::vector<bool> inactive(point.size());
  FlagInactive(point, inactive);
  return inactive;
}

void Conditions::FlagInactive(const Point& point, std::vector<bool>& absent) const {
  for (const Table::Guard& each : table_->guards) {
    if (each.when.Evaluate({point, &absent}).value_or(0) != 0) continue;
    std::fill(absent.begin() + each.begin, absent.begin() + each.end, true);
  }
}

void Conditions::Canonicalize(Point& point) const {
  if (empty()) return;
  const std::vector<bool> inactive = InactiveVariables(point);
  for (size_t i = 0; i < point.size(); ++i) {
    if (inactive[i]) point[i] = canonical_values()[i];
  }
}

}  // namespace natgrad
