// Simulated annealing on a black box, by single flips and Metropolis's rule.
//
// Temperatures are multiples of the typical rise of a flip, measured as the search goes, so the
// objective's scale does not matter. Each cycle of cooling is twice as long as the one before, and
// the last ends with the budget.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/boolean/cooling.h"
#include "core/boolean/local/allowed_moves.h"
#include "core/boolean/local/walker.h"
#include "core/boolean/spin_search.h"
#include "core/support/random.h"

namespace natgrad {

// The default temperatures. They are heuristics, whose effect bench/boolean_evaluations.py
// measures.
inline constexpr Cooling kUsualAnnealing = {.first = 0.3, .last = 0.08};

// The walk starts from the best result so far. Until there is one, the annealer proposes uniform
// points. With `moves`, those take the place of single flips, and every point is allowed.
class Annealer final : public SpinSearch {
 public:
  Annealer(int spins, const Cooling& cooling, uint64_t seed,
           std::optional<AllowedMoves> moves = {});

  SpinVector Propose(Ticket ticket, const SearchProgress& progress) override;
  void Observe(Ticket ticket, const Solution& result, const SearchProgress& progress) override;
  void Withdraw(Ticket ticket) override;
  std::optional<std::string> ReasonToStop(const SearchProgress& progress) const override;
  Distribution Describe() const override;
  void Transfer(Archive& archive) override;

 private:
  double NextTemperature(const SearchProgress& progress);
  void MeasureRise(double rise);

  const int spins_;
  const Cooling cooling_;
  Random random_;
  std::vector<int> order_;  // The order in which the spins are tried.
  std::optional<AllowedMoves> moves_;
  std::optional<Walker> walker_;

  int64_t tries_ = 0;
  int cycles_ = 0;
  int64_t tries_in_cycle_ = 0;
  int64_t rises_ = 0;
  double mean_log_rise_ = 0;
};

}  // namespace natgrad
