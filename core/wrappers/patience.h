#pragma once

#include <memory>

#include "core/optimizer.h"
#include "core/space/space.h"
#include "core/support/option_reader.h"

namespace natgrad {

// Stops when the first results have all failed or all been equal, until one differs. The option
// "patience" says after how many. Without the option it is 100 + 10 sqrt(free variables), and equal
// results do not stop a search that has a budget: they may be a plateau with a valley elsewhere.
std::unique_ptr<Optimizer> WithPatience(std::unique_ptr<Optimizer> inner, const Space& space,
                                        OptionReader& options);

}  // namespace natgrad
