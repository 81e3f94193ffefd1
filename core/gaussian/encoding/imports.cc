#include "core/gaussian/encoding/imports.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace natgrad {
namespace {

// As a share of the first standard deviations.
constexpr double kMinDeviationAfterImport = 1e-3;

Sample SampleAt(const Point& point, const Encoding& encoding, const Strategy& strategy) {
  Sample sample(encoding.dimension());
  sample.position() = encoding.Encode(point, strategy.mean());
  return sample;
}

}  // namespace

bool Imports::Add(const Point& point, const Outcome& outcome) {
  ++count_;
  const int kept = population_ / 2;
  const auto place = std::ranges::upper_bound(best_, outcome, RanksBefore, &Import::outcome);
  const bool among_best = !outcome.failed && place - best_.begin() < kept;
  if (among_best) {
    best_.insert(place, {point, outcome});
    if (best_.size() > kept) best_.pop_back();
  }
  return count_ == population_ || (count_ > population_ && among_best);
}

// The standard deviation at which samples around the best import reach the next best ones.
double Imports::Spread(const Encoding& encoding, const Eigen::VectorXd& center) const {
  double spread = best_.size() == 1 ? step_size_ : 0;
  for (const Import& import : best_) {
    const double distance = (encoding.Encode(import.point, center) - center).norm();
    spread = std::max(spread, distance / std::sqrt(encoding.dimension()));
  }
  return std::clamp(spread, kMinDeviationAfterImport * step_size_, step_size_);
}

bool Imports::LeadElsewhere(const Outcome& run_best, bool begun, const Encoding& encoding,
                            const Strategy& strategy) const {
  if (best_.empty() || !RanksBefore(best_.front().outcome, run_best)) return false;
  const int n = encoding.dimension();
  Sample sample = SampleAt(best_.front().point, encoding, strategy);
  return !begun ||
         4 * Spread(encoding, sample.position()) < strategy.Deviations().norm() / std::sqrt(n) ||
         strategy.Locate(sample, 2 * MaxInjectedLength(n));
}

std::unique_ptr<Strategy> Imports::StartAtBest(const StrategyFactory& make_strategy,
                                               Encoding& encoding) const {
  const Point& best = best_.front().point;
  const Eigen::VectorXd mean = encoding.Encode(best, Eigen::VectorXd::Zero(encoding.dimension()));
  encoding.Favour(best);
  return make_strategy(mean, Spread(encoding, mean));
}

// Imports worse than the median would only push the run's own bad samples up into the selected
// half.
int64_t Imports::Enlist(std::vector<ScoredSample>& ranked, const Encoding& encoding,
                        const Strategy& strategy) {
  if (!best_.empty()) {
    const Outcome median = ranked[ranked.size() / 2].outcome;
    for (const Import& import : std::exchange(best_, {})) {
      if (!RanksBefore(import.outcome, median)) break;
      ranked.push_back({SampleAt(import.point, encoding, strategy), import.outcome,
                        /*injected=*/true, encoding.OptionsIn(import.point)});
    }
    Rank(ranked);
  }
  return std::exchange(count_, 0);
}

}  // namespace natgrad
