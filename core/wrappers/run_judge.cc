#include "core/wrappers/run_judge.h"

#include <algorithm>
#include <cmath>

namespace natgrad {
namespace {

// These constants are heuristics with no derivation. They trade evaluations wasted on a lost run
// against the risk of ending a run that would have won. bench/coco_shares.py measures their effect.

// A block has at least this many results, and at least this many generations.
constexpr int kLeastBlock = 40;
constexpr int kGenerationsPerBlock = 2;
// There is no verdict before this many blocks, so that the last quarter of a run is a whole block.
constexpr size_t kLeastBlocks = 4;
// A run has settled when a block's median is this close to the run's best, both as a share of that
// value and as a share of all that the run has gained.
constexpr double kSettledShareOfValue = 2e-13;
constexpr double kSettledShareOfGain = 1e-6;
// A run is hopeless when it trails the record by this multiple of its gain over its last quarter,
// and by this multiple of the spread within its last block.
constexpr double kHopelessFactor = 30;

}  // namespace

void RunJudge::Observe(const Outcome& outcome, int generation_size, const Outcome& record) {
  if (!outcome.feasible() || Verdict()) return;
  block_.push_back(outcome.value / 2);
  if (block_.size() < std::max(kLeastBlock, kGenerationsPerBlock * generation_size)) return;

  std::ranges::sort(block_);
  const double median = block_[block_.size() / 2];
  const double spread = median - block_.front();
  if (bests_.empty()) first_median_ = median;
  const double best = std::min(block_.front(), bests_.empty() ? median : bests_.back());
  bests_.push_back(best);
  block_.clear();
  if (best == first_median_ || bests_.size() < kLeastBlocks) return;

  settled_ = median - best <= std::min(kSettledShareOfValue * std::abs(best),
                                       kSettledShareOfGain * (first_median_ - best));
  const double recent_gain = bests_[bests_.size() * 3 / 4 - 1] - best;
  hopeless_ = record.feasible() &&
              (best - record.value / 2) / kHopelessFactor > std::max(spread, recent_gain);
}

std::optional<Convergence> RunJudge::Verdict() const {
  if (settled_) return Convergence{.message = "the results have settled"};
  if (hopeless_) return Convergence{.message = "the last run could not catch up with the best"};
  return std::nullopt;
}

}  // namespace natgrad
