#include "core/gaussian/encoding/imports.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/gaussian/encoding/shape_estimate.h"

namespace natgrad {
namespace {

// These constants are heuristics with no derivation and no recorded tuning. They trade a quick
// start from good imports against the evaluations needed to recover from misleading ones.

// The least step size of a warm start, as a share of the run's first step size.
constexpr double kMinDeviationAfterImport = 1e-3;
// After kMaxHalvings without matching the anchor, the search widens to this share of the run's
// first step size.
constexpr double kDeviationAfterGivingUp = 0.3;
constexpr int kMaxHalvings = 16;
// A run that has begun moves to the imports if the leaders' spread is this many times smaller than
// its own, or if the best import is farther away than this multiple of MaxInjectedLength.
constexpr double kMuchNarrower = 4;
constexpr double kOutOfReach = 2;
// One in this many imports counts as good, and contributes to the shape and the choices.
constexpr int kImportsPerGoodOne = 5;
// The share of each choice's probability that moves to the option of the best import.
constexpr double kBestImportShare = 0.5;

// The number of imports that are kept: three times what EstimateShape needs for correlations, at
// least kMinKept, and at most as many as fill 8 MB.
constexpr int kKeptPerCoordinate = 12;
constexpr int kMinKept = 50;
constexpr int kMaxKeptCoordinates = 1'000'000;

int Capacity(int dimension, int population) {
  const int useful = kKeptPerCoordinate * std::min(dimension, kMaxCorrelatedDimension);
  return std::max(population / 2,
                  std::min(std::max(useful, kMinKept), kMaxKeptCoordinates / dimension));
}

Sample SampleAt(const Point& point, const Encoding& encoding, const Strategy& strategy) {
  Sample sample(encoding.dimension());
  sample.mutable_position() = encoding.Encode(point, strategy.mean());
  return sample;
}

// Returns the step size at which a typical sample around the first position is as far away as the
// farthest of the others. The result is at most `greatest`.
double Spread(const Eigen::MatrixXd& positions, const Shape& shape, double greatest) {
  double spread = 0;
  for (const auto position : positions.colwise()) {
    spread = std::max(spread, shape.Length(position - positions.col(0)));
  }
  if (spread == 0) return greatest;
  return std::clamp(spread / std::sqrt(positions.rows()), kMinDeviationAfterImport * greatest,
                    greatest);
}

}  // namespace

Imports::Imports(int dimension, int population, double step_size, bool noisy)
    : population_(population),
      capacity_(Capacity(dimension, population)),
      step_size_(step_size),
      noisy_(noisy) {}

void Imports::Add(const Point& point, const Outcome& outcome) {
  ++count_;
  const auto place = std::ranges::upper_bound(best_, outcome, RanksBefore, &Import::outcome);
  const bool kept = !outcome.failed && place - best_.begin() < capacity_;
  if (kept) {
    best_.insert(place, {point, outcome});
    if (best_.size() > capacity_) best_.pop_back();
  }
  needs_review_ = needs_review_ || count_ == population_ || (count_ > population_ && kept);
}

int Imports::LeaderCount() const { return std::min<int>(best_.size(), population_ / 2); }

// The positions of the best `count` imports, as columns.
Eigen::MatrixXd Imports::Positions(int count, const Encoding& encoding,
                                   const Eigen::VectorXd& near) const {
  Eigen::MatrixXd positions(encoding.dimension(), count);
  for (int i = 0; i < count; ++i) positions.col(i) = encoding.Encode(best_[i].point, near);
  return positions;
}

bool Imports::ShouldMoveRun(const Outcome& run_best, bool begun, const Encoding& encoding,
                            const Strategy& strategy) const {
  if (best_.empty() || !RanksBefore(best_.front().outcome, run_best)) return false;
  if (!begun) return true;
  const int n = encoding.dimension();
  Sample sample = SampleAt(best_.front().point, encoding, strategy);
  const double spread = Spread(Positions(LeaderCount(), encoding, sample.position()),
                               {.scales = Eigen::VectorXd::Ones(n)}, step_size_);
  return kMuchNarrower * spread < strategy.Deviations().norm() / std::sqrt(n) ||
         strategy.Locate(sample, kOutOfReach * MaxInjectedLength(n));
}

std::unique_ptr<Strategy> Imports::StartAtBest(const StrategyFactory& make_strategy,
                                               Encoding& encoding) const {
  const int good = std::clamp<int64_t>(count_ / kImportsPerGoodOne, LeaderCount(), best_.size());
  const Eigen::MatrixXd positions =
      Positions(good, encoding, Eigen::VectorXd::Zero(encoding.dimension()));
  const Shape shape = EstimateShape(positions);
  const double spread = Spread(positions.leftCols(LeaderCount()), shape, step_size_);
  std::unique_ptr<Strategy> strategy = make_strategy(positions.col(0), spread);
  if (shape.factor.size() > 0) strategy->SetCorrelations(shape.factor);
  strategy->SetDeviations(spread * shape.scales);

  // The choices become the mean of the uniform distribution and the good imports' options. Then the
  // best import's options get a further share.
  encoding.Reset();
  for (int i = 0; i < good; ++i) encoding.Favour(best_[i].point, 1.0 / (i + 2));
  encoding.Favour(best_.front().point, kBestImportShare);
  return strategy;
}

// An import that is worse than the median is left out, since it would only push one of the run's
// own bad samples up into the selected half.
int64_t Imports::JoinGeneration(std::vector<ScoredSample>& ranked, const Encoding& encoding,
                                const Strategy& strategy) {
  if (std::exchange(starting_, false) && !best_.empty() && !noisy_) {
    anchor_ = best_.front();
    halvings_ = 0;
  }
  if (anchor_ && !RanksBefore(anchor_->outcome, ranked.front().outcome)) anchor_.reset();
  if (!best_.empty()) {
    const Outcome median = ranked[ranked.size() / 2].outcome;
    best_.resize(LeaderCount());
    for (const Import& import : std::exchange(best_, {})) {
      if (!RanksBefore(import.outcome, median) || !encoding.Allows(import.point)) continue;
      ranked.push_back({SampleAt(import.point, encoding, strategy), import.outcome,
                        /*injected=*/true, encoding.OptionsIn(import.point)});
    }
    Rank(ranked);
  }
  needs_review_ = false;
  return std::exchange(count_, 0);
}

std::unique_ptr<Strategy> Imports::ShrinkTowardsAnchor(const StrategyFactory& make_strategy,
                                                       Encoding& encoding, Strategy& strategy) {
  if (!anchor_) return nullptr;
  const Eigen::VectorXd position = encoding.Encode(anchor_->point, strategy.mean());
  const bool gives_up = ++halvings_ > kMaxHalvings;
  if (gives_up) encoding.Reset();
  encoding.Favour(anchor_->point, kBestImportShare);
  if (gives_up) {
    anchor_.reset();
    return make_strategy(position, kDeviationAfterGivingUp * step_size_);
  }
  strategy.set_mean(position);
  strategy.SetDeviations(strategy.Deviations() / 2);
  return nullptr;
}

}  // namespace natgrad
