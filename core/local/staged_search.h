// A search of R^n that goes in stages. The probes of a stage are evaluated in parallel, and the
// next stage is planned when all of them are back.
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

  // Nothing while the rest of the stage is in flight, and after the end.
  std::optional<Eigen::VectorXd> Propose(Ticket ticket);

  // Both ignore a ticket that is not in flight. A withdrawn probe is proposed again.
  void Observe(Ticket ticket, const Outcome& outcome);
  void Withdraw(Ticket ticket);

  bool finished() const { return values_.empty(); }

  void Transfer(Archive& archive);

 protected:
  explicit StagedSearch(int first_probes) { BeginStage(first_probes); }

  virtual Eigen::VectorXd Probe(int index) const = 0;

  // Takes a stage's values, and returns the number of probes in the next stage, or 0 to end.
  // A failure is infinite. Values are scaled so that the first nonzero ones are about 1.
  virtual int Advance(std::span<const double> values) = 0;

  virtual void TransferPlan(Archive& archive) = 0;

 private:
  void BeginStage(int probes);

  std::vector<double> values_;
  std::deque<int> waiting_;
  absl::flat_hash_map<Ticket, int> in_flight_;
  std::optional<int> exponent_;  // Of the power of two that divides all values.
};

}  // namespace natgrad
