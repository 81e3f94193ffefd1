// What a worker must know about a session's formulas. The worker cannot read a formula, so the
// program that loads a job works these facts out with the server's code.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>

#include "absl/status/statusor.h"
#include "client/cpp/trial.h"
#include "natgrad/v1/session.pb.h"

namespace natgrad::worker {

// What one derived value reads, directly or through other derived values.
struct DerivedFacts {
  std::set<std::string> parameters;
  // Empty if the value is known before the simulation.
  std::set<std::string> metrics;
  // Whether a point is known at which it has no value, because it needs an inactive parameter.
  bool may_be_absent = false;
};

struct FormulaFacts {
  std::map<std::string, DerivedFacts> derived;
  // For each conditional parameter, the parameters that its `when` reads.
  std::map<std::string, std::set<std::string>> deciders;
  // Returns the derived values that a trial's point and these metrics determine. Null if the
  // session has no derived values.
  std::function<client::Metrics(const v1::Trial& trial, const client::Metrics& metrics)> evaluate;
};

// Checks a spec's formulas, and describes them. Errors name fields within the spec.
using FormulaExaminer = std::function<absl::StatusOr<FormulaFacts>(const v1::Spec& spec)>;

}  // namespace natgrad::worker
