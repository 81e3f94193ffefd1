// Adapts the population of a run to noise, by testing whether its results still improve.
//
// Results are gathered in "blocks" of consecutive updates, and each block is compared with the one
// before by a rank test. A block that is not clearly better is "idle": the population then doubles,
// which averages out more noise, and the distribution widens, since noise lets it shrink long
// before it has found the optimum. A block that is far better halves the population again.
//
// No point is evaluated twice for this, so a problem with little noise pays little. Hellwig and
// Beyer's pcCMSA-ES (2016) also controls its population by a test for progress, with another test.
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/gaussian/sample.h"
#include "core/gaussian/strategy.h"
#include "core/optimizer.h"
#include "core/support/archive.h"

namespace natgrad {

class NoiseControl {
 public:
  // `population` is the first population, and the least.
  NoiseControl(int population, int dimension);

  int population() const { return least_population_ << doublings_; }

  // A running average of the strategy's mean, which is set while the population is raised. When
  // noise makes the mean wander about an optimum, its average lies closer to that optimum.
  const std::optional<Eigen::VectorXd>& averaged_mean() const { return averaged_mean_; }

  // Call Record before each update of the strategy, and Adapt after it.
  void Record(std::span<const ScoredSample> ranked);
  void Adapt(Strategy& strategy);

  // Returns a reason to end the run after several idle blocks in a row, unless `budget` leaves too
  // little for a longer run. `proposals` is the number that this run has made.
  std::optional<Convergence> Converged(int64_t proposals, std::optional<int64_t> budget) const;

  void Transfer(Archive& archive);

 private:
  void Average(const Eigen::VectorXd& mean);
  void JudgeBlock(Strategy& strategy);

  int least_population_;
  int max_doublings_ = 0;
  int block_updates_;  // The length of a block, in updates.

  int doublings_ = 0;
  int idle_blocks_ = 0;  // Consecutive idle blocks.
  int updates_ = 0;      // Updates so far in the current block.
  std::vector<Outcome> block_;
  std::vector<Outcome> last_block_;
  std::optional<Eigen::VectorXd> averaged_mean_;
};

}  // namespace natgrad
