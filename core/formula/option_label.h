#pragma once

#include <string>
#include <variant>

namespace natgrad {

// An option of a choice or an ordinal, as a formula writes it: none, a flag, a number or a text.
using OptionLabel = std::variant<std::monostate, bool, double, std::string>;

}  // namespace natgrad
