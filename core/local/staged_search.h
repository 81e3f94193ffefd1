// The base of searches of R^n that proceed in stages. The points of a stage, its "probes", can be
// evaluated in parallel. The next stage is planned when all of their results are back.
#pragma once

#include <Eigen/Core>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/optimizer.h"
#include "core/support/archive.h"

namespace natgrad {

class StagedSearch {
 public:
  virtual ~StagedSearch() = default;

  // Returns nothing while the rest of the stage is in flight, and after the search has finished.
  std::optional<Eigen::VectorXd> Propose(Ticket ticket);

  // Both ignore a ticket that is not in flight. A withdrawn probe is proposed again.
  void Observe(Ticket ticket, const Outcome& outcome);
  void Withdraw(Ticket ticket);

  bool finished() const { return values_.empty(); }

  void Transfer(Archive& archive);

 protected:
  explicit StagedSearch(int first_probes) { BeginStage(first_probes); }

  // The point of the current stage that has this index.
  virtual Eigen::VectorXd Probe(int index) const = 0;

  // Takes a stage's values, and returns the number of probes in the next stage, or 0 to finish. A
  // failed or infeasible probe has an infinite value. Values are scaled so that the first nonzero
  // ones are about 1.
  virtual int Advance(std::span<const double> values) = 0;

  // Saves or restores the subclass's state.
  virtual void TransferPlan(Archive& archive) = 0;

 private:
  void BeginStage(int probes);

  std::vector<double> values_;
  std::deque<int> waiting_;
  absl::flat_hash_map<Ticket, int> in_flight_;
  std::optional<int> exponent_;  // All values are divided by 2 to this power.
};

}  // namespace natgrad
