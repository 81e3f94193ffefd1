// Turns a formula's text into an expression: looks up its names, and checks its types.
#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <variant>

#include "absl/status/statusor.h"
#include "core/formula/expression.h"
#include "core/formula/formula.h"

namespace natgrad::formula {

// What a name stands for.
using Meaning = std::variant<FormulaInput, std::shared_ptr<const Expression>>;
using MeaningLookup = std::function<absl::StatusOr<Meaning>(std::string_view name)>;

// Looks up each name once. It also looks up words such as `pi`, and refuses one that is a name too.
absl::StatusOr<Expression> Compile(std::string_view text, const MeaningLookup& lookup);

}  // namespace natgrad::formula
