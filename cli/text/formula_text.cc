#include "cli/text/formula_text.h"

#include <algorithm>
#include <iostream>

#include "base/field_error.h"
#include "cli/text/limit_text.h"
#include "cli/text/terminal.h"

namespace natgrad::cli {
namespace {

void PrintTitledTable(const char* title, const Rows& rows) {
  if (rows.empty()) return;
  std::cout << '\n' << title << '\n';
  PrintTable(rows, "  ");
}

}  // namespace

std::string ConditionText(const v1::Parameter& parameter) {
  return parameter.when().empty() ? "" : "when " + parameter.when();
}

void PrintDerived(const v1::Spec& spec, const v1::Trial& trial) {
  Rows rows;
  for (const auto& [name, formula] : spec.derived()) {
    rows.push_back({name, "= " + formula});
    if (trial.id() == 0) continue;
    const auto value = trial.metrics().find(name);
    rows.back().insert(rows.back().begin() + 1,
                       value == trial.metrics().end() ? "none" : NumberText(value->second));
  }
  std::ranges::sort(rows);
  PrintTitledTable("derived", rows);
}

void PrintRules(const v1::Session& session) {
  Rows rows;
  for (const std::string& rule : session.spec().rules()) {
    rows.push_back({rule});
    const auto is_this_rule = [&](const v1::Limit& limit) {
      return limit.kind() == v1::LIMIT_KIND_RULE && limit.name() == rule;
    };
    if (HasLimitsToShow(session) && std::ranges::any_of(session.limits(), is_this_rule)) {
      rows.back().emplace_back("may bind");
    }
  }
  PrintTitledTable("rules", rows);
}

void PrintConditions(const v1::Spec& spec) {
  Rows rows;
  for (const v1::Parameter& parameter : spec.parameters()) {
    if (!parameter.when().empty()) rows.push_back({parameter.name(), ConditionText(parameter)});
  }
  PrintTitledTable("conditional parameters", rows);
}

}  // namespace natgrad::cli
