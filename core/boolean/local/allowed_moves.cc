#include "core/boolean/local/allowed_moves.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/boolean/spin_coding.h"
#include "core/support/random.h"

namespace natgrad {
namespace {

// These constants are heuristics.
//
// The moves among which one is chosen, and the most first spins that are tried to find them.
constexpr int kCandidateMoves = 4;
constexpr int kMaxFirstSpins = 12;
// This share of the moves begins with each spin in turn, however poor its estimate.
constexpr double kShareInTurn = 0.5;
// Each first spin is the most promising of this many random ones.
constexpr int kFirstSpinTournament = 16;
// The variance that each move adds to its spins' estimates, as a share of the unexplained variance.
// Where spins interact, their effects change as the search moves.
constexpr double kEffectDrift = 0.05;
// The exploration, in standard deviations of the estimates.
constexpr double kExplore = 1;
// The share of the unexplained variance that counts as noise, and not as error of the estimates.
constexpr double kNoiseShare = 0.3;
// The moving means reach back about this many moves.
constexpr int kMovesRemembered = 100;
// The least noise of a rise, as a share of its variance. It keeps the estimates from freezing.
constexpr double kLeastRiseNoise = 0.02;
// A memory limit on `chosen_`.
constexpr size_t kMaxChosenPoints = 20'000;

std::vector<int> Differences(const SpinVector& from, const SpinVector& to) {
  std::vector<int> flips;
  for (int i = 0; i < std::ssize(from); ++i) {
    if (from[i] != to[i]) flips.push_back(i);
  }
  return flips;
}

}  // namespace

AllowedMoves::AllowedMoves(Space space, AllowedPoints allowed)
    : space_(std::move(space)),
      allowed_(std::move(allowed)),
      spin_at_(space_.size()),
      effects_(space_.free_variables().size()),
      variances_(effects_.size(), 1) {
  for (int i = 0; i < std::ssize(effects_); ++i) spin_at_[space_.free_variables()[i]] = i;
}

SpinVector AllowedMoves::Sample(Random& random) const {
  return SpinsOf(space_, allowed_.Sample(random));
}

SpinVector AllowedMoves::Nearest(const SpinVector& spins, Random& random) const {
  return SpinsOf(space_, allowed_.Nearest(PointOf(space_, spins), random));
}

std::vector<double> AllowedMoves::DrawRises(const SpinVector& from, Random& random) const {
  std::vector<double> rises(from.size());
  random.FillNormal(rises);
  const double unit = mean_square_ > 0 ? mean_square_ : 1;
  for (size_t i = 0; i < rises.size(); ++i) {
    rises[i] = kExplore * rises[i] * std::sqrt(variances_[i] * unit) - from[i] * effects_[i];
  }
  return rises;
}

std::optional<SpinVector> AllowedMoves::MoveAround(int spin, const Point& from,
                                                   std::span<const double> rises,
                                                   Random& random) const {
  const int position = space_.free_variables()[spin];
  const Variable& variable = space_.variable(position);
  Point point = from;
  point[position] = from[position] == variable.lower() ? variable.upper() : variable.lower();
  const ChangeCost cost = [&](int at, double value) {
    return value == from[at] ? -rises[spin_at_[at]] : rises[spin_at_[at]];
  };
  const std::optional<Point> moved = allowed_.MendAround(std::move(point), position, cost, random);
  if (!moved || *moved == from) return std::nullopt;
  return SpinsOf(space_, *moved);
}

std::vector<int> AllowedMoves::Choose(const SpinVector& from, Random& random) {
  const Point point = PointOf(space_, from);
  std::vector<double> rises = DrawRises(from, random);
  std::optional<SpinVector> best;
  std::optional<SpinVector> repeated;
  double least_rise = kInfinity;
  const bool in_turn = random.Uniform() < kShareInTurn;
  const int wanted = in_turn ? 1 : kCandidateMoves;
  for (int tries = 0, found = 0; tries < kMaxFirstSpins && found < wanted; ++tries) {
    int first = in_turn ? turns_++ % from.size() : random.Below(from.size());
    // The later tries are blind, since the promising spins have given nothing new.
    for (int left = !in_turn && tries < wanted ? kFirstSpinTournament : 1; left > 1; --left) {
      const int other = random.Below(from.size());
      if (rises[other] < rises[first]) first = other;
    }
    std::optional<SpinVector> moved = MoveAround(first, point, rises, random);
    if (!moved) continue;
    if (chosen_.contains(HashOf(*moved))) {
      if (!repeated) repeated = std::move(moved);
      continue;
    }
    ++found;
    double rise = 0;
    for (const int spin : Differences(from, *moved)) rise += rises[spin];
    if (!best || rise < least_rise) {
      best = std::move(moved);
      least_rise = rise;
    }
  }
  if (!best) best = repeated ? *std::move(repeated) : Sample(random);
  if (chosen_.size() >= kMaxChosenPoints) chosen_.clear();
  chosen_.insert(HashOf(*best));
  return Differences(from, *best);
}

void AllowedMoves::Learn(std::span<const int> flips, const SpinVector& to, double rise) {
  double error = rise;
  double variance = 0;
  for (const int spin : flips) {
    error -= to[spin] * effects_[spin];
    variance += variances_[spin];
  }
  if (!std::isfinite(rise * rise + error * error)) return;
  const double rate = 1.0 / std::min<int64_t>(++moves_, kMovesRemembered);
  mean_square_ += rate * (rise * rise - mean_square_);
  unexplained_ += rate * (error * error - unexplained_);
  if (!(mean_square_ > 0)) return;
  const double noise = std::clamp(unexplained_ / mean_square_, kLeastRiseNoise, 1.0);
  for (const int spin : flips) {
    const double gain = variances_[spin] / (variance + kNoiseShare * noise);
    effects_[spin] += to[spin] * gain * error;
    variances_[spin] = std::min(1.0, variances_[spin] * (1 - gain) + kEffectDrift * noise * gain);
  }
}

void AllowedMoves::Transfer(Archive& archive) {
  const size_t spins = effects_.size();
  archive(effects_, variances_, mean_square_, unexplained_, moves_, turns_, chosen_);
  if (effects_.size() != spins || variances_.size() != spins) archive.Reject();
}

}  // namespace natgrad
