// Orders named formulas so that each comes after those that it uses.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace natgrad {

struct Dependent {
  std::string name;
  std::string field;           // The field that an error in this formula names.
  std::vector<int> uses = {};  // Indices of other dependents.
};

// Returns the indices of all dependents. Refuses a cycle, which it spells out, and a chain of more
// than `max_depth` dependents in which each uses the next.
absl::StatusOr<std::vector<int>> DependenceOrder(const std::vector<Dependent>& dependents,
                                                 int max_depth);

}  // namespace natgrad
