// The interface of searches on spins, and the adapter that makes one an Optimizer. The adapter
// converts points to spins, and tracks the budget and the best result.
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

// A point and its result.
struct Solution {
  void Transfer(Archive& archive) { archive(spins, outcome); }

  SpinVector spins;
  Outcome outcome;
};

struct SearchProgress {
  std::optional<int64_t> proposals_left() const {
    return budget ? std::optional(*budget - proposals) : std::nullopt;
  }

  // Whether the best result has stood for `patience` results, and for as many as it took to find.
  bool Stalled(int64_t patience) const {
    return results - last_gain >= std::max(patience, last_gain);
  }

  void Transfer(Archive& archive) { archive(budget, proposals, results, last_gain, best); }

  std::optional<int64_t> budget;
  int64_t proposals = 0;
  int64_t results = 0;    // Imported ones do not count.
  int64_t last_gain = 0;  // The number of results when the best one came.
  std::optional<Solution> best;
};

// Like an Optimizer, but on at least one spin, and it always has a point to propose.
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

  // The reason why the search should stop, if any. It is ignored when there is a budget to spend.
  virtual std::optional<std::string> ReasonToStop(const SearchProgress& progress) const = 0;

  // The name, the counts, the model, and marginals whose variables are spins.
  virtual Distribution Describe() const = 0;
  virtual void Transfer(Archive& archive) = 0;
};

// `space` must be Boolean. Reads the option "population".
std::unique_ptr<Optimizer> AsOptimizer(std::unique_ptr<SpinSearch> search, const Space& space,
                                       OptionReader& options);

// The reason to stop if progress.Stalled(patience), and otherwise nothing.
std::optional<std::string> StallReason(const SearchProgress& progress, int64_t patience);

}  // namespace natgrad
