// Groups results into batches for an algorithm that updates a discrete distribution once for each
// batch, as "igo" and "sngd" do, and detects when the batches no longer improve.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "core/optimizer.h"

namespace natgrad {

struct BatchRules {
  int population = 0;  // The least size of a batch.
  // The greatest size. Between the two, a batch is as large as the number of points in flight, so
  // that a result is at most about one update late.
  int max_size = 0;
  // A run has stalled when it has gone without a gain for both this many batches and this many
  // results.
  int64_t stall_batches = 0;
  int64_t stall_results = 0;
};

// Holds the outcomes of the batch being gathered. The caller keeps the matching points.
class Batcher {
 public:
  explicit Batcher(const BatchRules& rules) : rules_(rules) {}

  // These two record that a point was proposed, or withdrawn.
  void Launch(Ticket ticket) { in_flight_.insert(ticket); }
  void Withdraw(Ticket ticket) { in_flight_.erase(ticket); }

  // These two add a result to the batch. They return false if it is full, and leave the result out.
  bool Add(Ticket ticket, const Outcome& outcome);
  bool Import(const Outcome& outcome);

  int size() const { return static_cast<int>(outcomes_.size()); }
  // Whether the batch is large enough for an update.
  bool ready() const;

  // Ends a batch that is ready, and returns its outcomes in the order of arrival.
  std::vector<Outcome> Close();

  std::optional<Convergence> Converged() const;

  // Fills in only the algorithm's name and the counts.
  Distribution Describe(std::string algorithm) const;

  void Transfer(Archive& archive);

 private:
  void TrackProgress();

  BatchRules rules_;
  absl::flat_hash_set<Ticket> in_flight_;
  std::vector<Outcome> outcomes_;
  int own_results_ = 0;  // The results in the batch that were not imported.

  Outcome best_ = Outcome::Failure();
  Outcome best_median_ = Outcome::Failure();
  int64_t stalled_batches_ = 0;
  int64_t stalled_results_ = 0;
  int64_t batches_ = 0;
  int64_t results_ = 0;
};

}  // namespace natgrad
