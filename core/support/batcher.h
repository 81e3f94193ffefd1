// Groups results into the batches of an algorithm that updates a distribution, and notices when
// the batches no longer improve.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "core/optimizer.h"

namespace natgrad {

struct BatchRules {
  int population = 0;
  // Batches grow with the fleet up to this size, so that a result is about one update late at most.
  int max_size = 0;
  // A run has stalled after at least this many batches and results without a gain.
  int64_t stall_batches = 0;
  int64_t stall_results = 0;
};

class Batcher {
 public:
  explicit Batcher(const BatchRules& rules) : rules_(rules) {}

  void Launch(Ticket ticket) { in_flight_.insert(ticket); }
  void Withdraw(Ticket ticket) { in_flight_.erase(ticket); }

  // Both are false if the batch has no room, and the result is left out.
  bool Add(Ticket ticket, const Outcome& outcome);
  bool Import(const Outcome& outcome);

  int size() const { return static_cast<int>(outcomes_.size()); }
  bool ready() const;

  // Ends a batch that is ready, and returns its outcomes in the order of arrival.
  std::vector<Outcome> Close();

  std::optional<Convergence> Converged() const;

  // With the counts filled in.
  Distribution Describe(std::string algorithm) const;

  void Transfer(Archive& archive);

 private:
  void TrackProgress();

  BatchRules rules_;
  absl::flat_hash_set<Ticket> in_flight_;
  std::vector<Outcome> outcomes_;
  int own_results_ = 0;

  Outcome best_ = Outcome::Failure();
  Outcome best_median_ = Outcome::Failure();
  int64_t stalled_batches_ = 0;
  int64_t stalled_results_ = 0;
  int64_t batches_ = 0;
  int64_t results_ = 0;
};

}  // namespace natgrad
