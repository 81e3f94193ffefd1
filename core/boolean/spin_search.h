// The part that searches on spins share: points as spins, the budget, the best so far, and when to
// stop.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "core/boolean/polynomial.h"
#include "core/optimizer.h"
#include "core/support/archive.h"
#include "core/support/option_reader.h"

namespace natgrad {

struct Solution {
  void Transfer(Archive& archive) { archive(spins, outcome); }

  SpinVector spins;
  Outcome outcome;
};

struct SearchProgress {
  std::optional<int64_t> proposals_left() const {
    return budget ? std::optional(*budget - proposals) : std::nullopt;
  }

  // Whether the best has stood for `patience` results, and for as many as it took to find.
  bool Stalled(int64_t patience) const {
    return results - last_gain >= std::max(patience, last_gain);
  }

  void Transfer(Archive& archive) { archive(budget, proposals, results, last_gain, best); }

  std::optional<int64_t> budget;
  int64_t proposals = 0;
  int64_t results = 0;  // Imported ones do not count.
  int64_t last_gain = 0;
  std::optional<Solution> best;
};

// An Optimizer for one spin or more that always has a point to propose.
class SpinSearch {
 public:
  virtual ~SpinSearch() = default;

  virtual SpinVector Propose(Ticket ticket, const SearchProgress& progress) = 0;
  // The ticket is kNoTicket if the result was imported, or is another search's. `progress` does not
  // include the result yet.
  virtual void Observe(Ticket ticket, const Solution& result, const SearchProgress& progress) = 0;
  virtual void Withdraw(Ticket ticket) = 0;

  // As Optimizer::RefuteModel.
  virtual void RefuteModel(std::span<const Solution> /*counterexamples*/) {}

  // Why it would stop if it had no budget to spend.
  virtual std::optional<std::string> ReasonToStop(const SearchProgress& progress) const = 0;

  // The name, the counts, the model, and marginals whose variables are spins.
  virtual Distribution Describe() const = 0;
  virtual void Transfer(Archive& archive) = 0;
};

// The space is Boolean. Reads the option "population".
std::unique_ptr<Optimizer> AsOptimizer(std::unique_ptr<SpinSearch> search, const Space& space,
                                       OptionReader& options);

// The reason of a search that has stalled.
std::optional<std::string> StallReason(const SearchProgress& progress, int64_t patience);

}  // namespace natgrad
