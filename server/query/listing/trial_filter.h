// Selects trials by a filter such as `feasible = true AND metrics.gain > 85`.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "natgrad/v1/session.pb.h"
#include "server/query/listing/filter_text.h"
#include "server/query/listing/pooled_trials.h"
#include "server/records/history.h"
#include "server/store/store.h"

namespace natgrad::server {

// A trial that lacks a field passes no comparison of that field, not even one with !=.
class TrialFilter {
 public:
  // Passes every trial.
  TrialFilter() = default;

  // Errors name the field "filter".
  static absl::StatusOr<TrialFilter> Parse(const std::string& text, const v1::Spec& spec,
                                           const History& history);

  // For one spec among many: if its space cannot have what a term on a parameter asks for, no trial
  // passes, and that is no error.
  static absl::StatusOr<TrialFilter> ForAnySpace(const std::vector<FilterTerm>& terms,
                                                 const v1::Spec& spec);

  // Adds a test that no text of a filter can state.
  void Require(TrialTest test) { tests_.push_back(std::move(test)); }

  bool Matches(const v1::Trial& trial) const;

  // The comparisons that a store can make from its columns, which saves reading most other trials.
  // `Matches` makes them too.
  const std::vector<Condition>& store_conditions() const { return store_conditions_; }

  // Whether every trial that passes the store's conditions matches.
  bool decided_by_store() const { return store_conditions_.size() == tests_.size(); }

 private:
  absl::Status Add(const FilterTerm& term, const v1::Spec& spec);

  std::vector<TrialTest> tests_;
  std::vector<Condition> store_conditions_;
};

}  // namespace natgrad::server
