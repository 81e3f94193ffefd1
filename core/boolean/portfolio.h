// The algorithm "boolean-portfolio", which "auto" runs on spins. No one search is best on all
// problems, so the evaluations are shared:
//
//   1. A hill climb, which solves the easiest problems.
//   2. Mostly sparse-sngd (sparse/model_search.h) for as long as its model improves. Otherwise a
//      population pyramid (local/pyramid.h), which also mixes in the model's best points.
//   3. Annealing for the end of a budget, and for all of one that is too small to learn a model.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "core/boolean/best_results.h"
#include "core/boolean/local/annealer.h"
#include "core/boolean/local/pyramid.h"
#include "core/boolean/sparse/model_search.h"
#include "core/boolean/spin_search.h"

namespace natgrad {

class Portfolio final : public SpinSearch {
 public:
  Portfolio(int spins, bool noisy, uint64_t seed);

  SpinVector Propose(Ticket ticket, const SearchProgress& progress) override;
  void Observe(Ticket ticket, const Solution& result, const SearchProgress& progress) override;
  void Withdraw(Ticket ticket) override;
  void RefuteModel(std::span<const Solution> counterexamples) override {
    model_.RefuteModel(counterexamples);
  }
  std::optional<std::string> ReasonToStop(const SearchProgress& progress) const override;
  Distribution Describe() const override;
  void Transfer(Archive& archive) override;

 private:
  bool ShouldAnneal(const SearchProgress& progress) const;
  double ModelShare() const;
  std::optional<SpinVector> ProposeFromPyramid(Ticket ticket, const SearchProgress& progress);
  bool BestIsLocalOptimum(const SearchProgress& progress) const;

  const int spins_;
  const bool noisy_;
  ModelSearch model_;
  Pyramid pyramid_;
  Annealer annealer_;
  absl::flat_hash_set<Ticket> annealing_;  // The annealer's points in flight.
  int64_t annealed_ = 0;                   // The annealer's proposals.

  double model_credit_ = 0;  // Evaluations that the model's search is owed.
  // Starts for the pyramid's climbers: the best uniform sample and the best probe of the model,
  // since a climber last took one.
  std::optional<Solution> unguided_start_;
  std::optional<Solution> probe_start_;
  int64_t climbers_ = 0;

  // The model's held-out error when it last fell by much, and its number of results at that time.
  double least_error_ = 1;
  int rows_at_progress_ = 0;

  BestResults best_results_;  // Used only by Describe.
};

}  // namespace natgrad
