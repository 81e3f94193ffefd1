// The functions that a formula can call.
#pragma once

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/formula/terms.h"

namespace natgrad::formula {

// `name` is a part of the formula's text. There is at least one argument.
absl::StatusOr<Term> CallFunction(std::string_view name, const std::vector<const Term*>& arguments,
                                  TermBuilder& builder);

}  // namespace natgrad::formula
