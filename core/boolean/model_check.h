// Keeps every result of a search on spins, and checks a learned model against all of them.
//
// A search fits its model to some of the results only: those of one member of a portfolio, or the
// most recent ones. So its own claim that the model is exact needs this check.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/boolean/sparse/result_table.h"
#include "core/distribution.h"

namespace natgrad {

class ModelCheck {
 public:
  explicit ModelCheck(int spins) : table_(spins) {}

  // Drops the verified model if the result contradicts it.
  void Add(const Solution& result);

  // The number of results that a model predicts. A model of ranks also predicts failures.
  int64_t CountResults(const LearnedModel& model) const {
    return model.of_ranks ? results_ : successes_;
  }

  struct Verdict {
    bool holds = false;
    // A few of the results that the model misses. There are none if it could not be checked,
    // because there are more results than are kept.
    std::vector<Solution> counterexamples = {};
  };

  // A model of values holds if it reproduces every value, those of infeasible results too. A model
  // of ranks holds if it predicts less for each result than for every worse one.
  Verdict Check(const LearnedModel& model) const;

  // Remembers a model that holds. From now on each new result is checked against it.
  void SetVerified(LearnedModel model);
  const std::optional<LearnedModel>& verified() const { return verified_; }

  // Whether the model is the verified one, up to rounding.
  bool IsVerified(const LearnedModel& model) const;

  void Transfer(Archive& archive);

 private:
  bool has_all_results() const { return table_.size() == results_; }
  Solution Row(int row) const { return {table_.point(row), table_.outcome(row)}; }

  bool VerifiedModelFits(const Solution& result, bool is_best) const;
  std::vector<double> Predictions(const Polynomial& polynomial) const;
  std::vector<Solution> MissedValues(const Polynomial& polynomial) const;
  std::vector<Solution> MissedRanks(const Polynomial& polynomial) const;

  ResultTable table_;
  int64_t results_ = 0;
  int64_t successes_ = 0;
  std::optional<Solution> best_;  // The best feasible result.

  std::optional<LearnedModel> verified_;
  std::vector<double> rank_predictions_;  // For each row, if the verified model is of ranks.
};

}  // namespace natgrad
