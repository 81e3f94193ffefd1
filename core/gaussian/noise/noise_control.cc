#include "core/gaussian/noise/noise_control.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/support/ranks.h"

namespace natgrad {
namespace {

// A generation's samples stay within about 250 MB.
constexpr int64_t kMaxNoisyPopulation = 10'000;
constexpr int64_t kMaxGenerationNumbers = 10'000'000;

constexpr int kMaxBlockUpdates = 200;
// A larger generation is represented by evenly spaced ranks.
constexpr int64_t kMaxKeptPerUpdate = 64;

// Chances that a result beats one of the block before.
constexpr double kIdleChance = 0.615;
constexpr double kBriskChance = 0.85;

constexpr double kIdleWidening = 4;
constexpr int kMaxIdleBlocks = 2;

// Mann and Whitney's statistic, with ties counting half.
double ChanceOfGain(std::span<const Outcome> earlier, std::span<const Outcome> later) {
  std::vector<Outcome> both(earlier.begin(), earlier.end());
  both.insert(both.end(), later.begin(), later.end());
  const std::vector<double> ranks = CenteredRanks(both);
  const double sum = std::accumulate(ranks.begin(), ranks.begin() + std::ssize(earlier), 0.0);
  return 0.5 + sum * both.size() / (2.0 * earlier.size() * later.size());
}

}  // namespace

NoiseControl::NoiseControl(int population, int dimension)
    : least_population_(population), block_updates_(std::min(5 + dimension, kMaxBlockUpdates)) {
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

void NoiseControl::Average(const Eigen::VectorXd& mean) {
  if (doublings_ == 0) return settled_mean_.reset();
  if (!settled_mean_) settled_mean_ = mean;
  *settled_mean_ += 2.0 / block_updates_ * (mean - *settled_mean_);
}

void NoiseControl::JudgeBlock(Strategy& strategy) {
  const double chance = ChanceOfGain(last_block_, block_);
  const double standard_error = std::sqrt((1.0 / last_block_.size() + 1.0 / block_.size()) / 12);
  const bool idle = chance < std::max(kIdleChance, 0.5 + 2 * standard_error);
  idle_blocks_ = idle ? idle_blocks_ + 1 : 0;
  if (idle && doublings_ < max_doublings_) {
    ++doublings_;
    strategy.SetDeviations(kIdleWidening * strategy.Deviations());
  } else if (chance > std::max(kBriskChance, 0.5 + 8 * standard_error) && doublings_ > 0) {
    --doublings_;
  }
}

std::optional<Convergence> NoiseControl::Converged(int64_t proposals,
                                                   std::optional<int64_t> budget) const {
  if (idle_blocks_ < kMaxIdleBlocks || (budget && *budget < 3 * proposals)) return std::nullopt;
  return Convergence{.message = "the noise hides any further gain"};
}

void NoiseControl::Transfer(Archive& archive) {
  archive(doublings_, idle_blocks_, updates_, block_, last_block_, settled_mean_);
  if (doublings_ < 0 || doublings_ > max_doublings_) archive.Reject();
}

}  // namespace natgrad
