// Takes a job file's regular expression apart around one of its groups.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/worker/output/captured_number.h"

namespace natgrad::worker {

// Splits a pattern into quoted texts, escapes, classes of characters, the starts of groups, and
// single characters.
std::vector<std::string> PatternTokens(const std::string& pattern);

// A group of a pattern that captures a number.
struct PatternGroup {
  // The parts of the pattern before, in and after the group.
  std::string before;
  std::string group;
  std::string after;
  GroupEdges edges;
  // Whether the pattern deals with the number's sign outside the group.
  bool takes_sign = false;
};

// `index` counts the capturing groups from 1.
absl::StatusOr<PatternGroup> GroupOfPattern(const std::string& pattern, int index);

}  // namespace natgrad::worker
