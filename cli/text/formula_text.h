// Prints a session's rules and derived values, and says which parameters are inactive.
#pragma once

#include <string>

#include "natgrad/v1/session.pb.h"

namespace natgrad::cli {

// What stands in a table in place of an inactive parameter's value.
inline constexpr char kInactive[] = "inactive";

// Such as "when solver == 'sor'". Empty for a parameter that is always active.
std::string ConditionText(const v1::Parameter& parameter);

// Each prints a blank line, a title and a table, or nothing if the spec has no such formulas.
// `trial` may be empty.
void PrintDerived(const v1::Spec& spec, const v1::Trial& trial);
void PrintRules(const v1::Session& session);
void PrintConditions(const v1::Spec& spec);

}  // namespace natgrad::cli
