// Fits a run to the noise, by whether its results still improve.
//
// Results are gathered in blocks of updates. A block that does not rank clearly better than the one
// before is idle: the population doubles, and the distribution widens, since noise lets it shrink
// long before it has found the optimum. A block that ranks far better halves the population again.
// No point is evaluated twice for this, so a problem with little noise pays little.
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
  // `population` is the least.
  NoiseControl(int population, int dimension);

  int population() const { return least_population_ << doublings_; }

  // A running average of the mean, while the population is raised. A mean that only wanders about
  // an optimum lies farther from it than its average does.
  const std::optional<Eigen::VectorXd>& settled_mean() const { return settled_mean_; }

  // The first comes before each update of the strategy, and the second after it.
  void Record(std::span<const ScoredSample> ranked);
  void Adapt(Strategy& strategy);

  // Whether idle blocks should end the run. They do not if the budget leaves too little for a
  // longer one.
  std::optional<Convergence> Converged(int64_t proposals, std::optional<int64_t> budget) const;

  void Transfer(Archive& archive);

 private:
  void Average(const Eigen::VectorXd& mean);
  void JudgeBlock(Strategy& strategy);

  int least_population_;
  int max_doublings_ = 0;
  int block_updates_;

  int doublings_ = 0;
  int idle_blocks_ = 0;  // In a row.
  int updates_ = 0;      // In this block.
  std::vector<Outcome> block_;
  std::vector<Outcome> last_block_;
  std::optional<Eigen::VectorXd> settled_mean_;
};

}  // namespace natgrad
