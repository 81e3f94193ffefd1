// A wrapper that stops a search whose results carry no information, which usually means that the
// simulator or its setup is broken.
#pragma once

#include <memory>

#include "core/optimizer.h"
#include "core/space/space.h"
#include "core/support/option_reader.h"

namespace natgrad {

// Stops when the first results have all failed or all been equal. A later result that differs
// resumes the search. The option "patience" gives the number of results, by default 100 + 10
// sqrt(dimension). Without that option, equal results do not stop a search that has a budget, since
// they may be a plateau with a valley elsewhere.
std::unique_ptr<Optimizer> WithPatience(std::unique_ptr<Optimizer> inner, const Space& space,
                                        OptionReader& options);

}  // namespace natgrad
