#include "core/gaussian/noise/noise_control.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/support/ranks.h"

namespace natgrad {
namespace {

// Limits on the population, and on the population times the dimension. They keep the samples of a
// generation within about 250 MB.
constexpr int64_t kMaxNoisyPopulation = 10'000;
constexpr int64_t kMaxGenerationNumbers = 10'000'000;

// The remaining constants are heuristics with no derivation. bench/bbob_noisy.py measures their
// effect.

// A block has kBaseBlockUpdates + n updates, up to the maximum, since the time that a strategy
// needs for a given gain grows with n.
constexpr int kMaxBlockUpdates = 200;
constexpr int kBaseBlockUpdates = 5;
// A block keeps at most this many outcomes of a generation, at evenly spaced ranks.
constexpr int64_t kMaxKeptPerUpdate = 64;

// Thresholds on the chance that a result beats one of the previous block, which is 1/2 without
// progress. A block is idle unless the chance reaches kIdleChance and lies kIdleErrors standard
// errors above 1/2. The population halves if the chance passes both "brisk" thresholds. Higher
// thresholds raise the population sooner, which wastes evaluations where the noise is small.
constexpr double kIdleChance = 0.615;
constexpr double kIdleErrors = 2;
constexpr double kBriskChance = 0.85;
constexpr double kBriskErrors = 8;

// The factor on the standard deviations when the population doubles.
constexpr double kIdleWidening = 4;
// This many idle blocks in a row end the run, if its budget is at least kBudgetForRestart times the
// proposals made. The next run can then be twice as long.
constexpr int kMaxIdleBlocks = 2;
constexpr int kBudgetForRestart = 3;

// The chance that a random outcome of `later` beats a random one of `earlier`, with ties counting
// half. This is the Mann-Whitney U statistic divided by the number of pairs.
double ChanceOfGain(std::span<const Outcome> earlier, std::span<const Outcome> later) {
  std::vector<Outcome> both(earlier.begin(), earlier.end());
  both.insert(both.end(), later.begin(), later.end());
  const std::vector<double> ranks = CenteredRanks(both);
  const double sum = std::accumulate(ranks.begin(), ranks.begin() + std::ssize(earlier), 0.0);
  return 0.5 + sum * both.size() / (2.0 * earlier.size() * later.size());
}

}  // namespace

NoiseControl::NoiseControl(int population, int dimension)
    : least_population_(population),
      block_updates_(std::min(kBaseBlockUpdates + dimension, kMaxBlockUpdates)) {
  const int64_t greatest = std::min(kMaxNoisyPopulation, kMaxGenerationNumbers / dimension);
  while (int64_t{population} << (max_doublings_ + 1) <= greatest) ++max_doublings_;
}

void NoiseControl::Record(std::span<const ScoredSample> ranked) {
  const int64_t kept = std::min<int64_t>(std::ssize(ranked), kMaxKeptPerUpdate);
  for (int64_t i = 0; i < kept; ++i) {
    block_.push_back(ranked[(2 * i + 1) * ranked.size() / (2 * kept)].outcome.ForRanking());
  }
}

void NoiseControl::Adapt(Strategy& strategy) {
  Average(strategy.mean());
  if (++updates_ < block_updates_) return;
  if (!last_block_.empty()) JudgeBlock(strategy);
  last_block_ = std::exchange(block_, {});
  updates_ = 0;
}

// An exponential moving average, whose values are about as old as those of a plain mean over a
// block.
void NoiseControl::Average(const Eigen::VectorXd& mean) {
  if (doublings_ == 0) return averaged_mean_.reset();
  if (!averaged_mean_) averaged_mean_ = mean;
  *averaged_mean_ += 2.0 / block_updates_ * (mean - *averaged_mean_);
}

void NoiseControl::JudgeBlock(Strategy& strategy) {
  const double chance = ChanceOfGain(last_block_, block_);
  // The large-sample standard error of that chance if both blocks come from one distribution.
  const double standard_error = std::sqrt((1.0 / last_block_.size() + 1.0 / block_.size()) / 12);
  const bool idle = chance < std::max(kIdleChance, 0.5 + kIdleErrors * standard_error);
  idle_blocks_ = idle ? idle_blocks_ + 1 : 0;
  if (idle && doublings_ < max_doublings_) {
    ++doublings_;
    strategy.SetDeviations(kIdleWidening * strategy.Deviations());
  } else if (chance > std::max(kBriskChance, 0.5 + kBriskErrors * standard_error) &&
             doublings_ > 0) {
    --doublings_;
  }
}

std::optional<Convergence> NoiseControl::Converged(int64_t proposals,
                                                   std::optional<int64_t> budget) const {
  if (idle_blocks_ < kMaxIdleBlocks || (budget && *budget < kBudgetForRestart * proposals)) {
    return std::nullopt;
  }
  return Convergence{.message = "the noise hides any further gain"};
}

void NoiseControl::Transfer(Archive& archive) {
  archive(doublings_, idle_blocks_, updates_, block_, last_block_, averaged_mean_);
  if (doublings_ < 0 || doublings_ > max_doublings_) archive.Reject();
}

}  // namespace natgrad
