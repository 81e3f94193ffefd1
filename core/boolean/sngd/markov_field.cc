#include "core/boolean/sngd/markov_field.h"

#include <algorithm>
#include <cmath>

namespace natgrad {
namespace {

// These constants are heuristics with no recorded tuning. Longer chains give truer samples, and
// make each proposal slower.
//
// Chains mix in about kMixingSweeps while the typical local field is below kMixingField.
constexpr double kMixingField = 0.8;
constexpr double kMixingSweeps = 10;
// A colder model adds log(mixing temperature) sweeps for each spin, up to this many. A thorough
// chain adds several times as many.
constexpr double kMaxSweepsPerSpin = 2;
constexpr int kThoroughFactor = 8;
// The most work that those added sweeps may take, in nanoseconds.
constexpr double kMaxAutomaticChainCost = 5e6;
// The number of samples that estimate a variance.
constexpr int kVarianceSamples = 32;

}  // namespace

MarkovField::MarkovField(const Polynomial& theta, int size, const ChainSettings& settings,
                         bool thorough)
    : sampler_(theta, size),
      settings_(settings),
      mixing_temperature_(std::max(sampler_.typical_field() / kMixingField, 1.0)) {
  const double cost = sampler_.sweep_cost() + 1;
  const double per_spin =
      std::min(std::log(mixing_temperature_), kMaxSweepsPerSpin) * (thorough ? kThoroughFactor : 1);
  const double annealing = std::min(per_spin * size, kMaxAutomaticChainCost / cost);
  const double wanted = settings.sweeps ? *settings.sweeps : kMixingSweeps + annealing;
  sweeps_ = static_cast<int>(std::ceil(std::min(wanted, kMaxChainCost / cost)));
}

SpinVector MarkovField::Sample(std::span<const SpinVector> pool, Random& random) {
  const double first = settings_.first_temperature.value_or(pool.empty() ? mixing_temperature_ : 1);
  return sampler_.Sample({first, 1, settings_.cooling}, sweeps_, pool, random);
}

SpinVector MarkovField::Mode(Random& random, WorkMeter& meter) {
  meter.Spend(sweeps_ * sampler_.sweep_cost());
  sampler_.set_state(UniformSpins(sampler_.state().size(), random));
  sampler_.Maximize({mixing_temperature_, 1}, sweeps_, random);
  return sampler_.state();
}

// By Welford's running variance.
double MarkovField::Variance(const Polynomial& direction, std::span<const SpinVector> pool,
                             Random& random, WorkMeter& meter) {
  double mean = 0;
  double squares = 0;
  for (int count = 1; count <= kVarianceSamples && !meter.cancelled(); ++count) {
    meter.Spend(sweeps_ * sampler_.sweep_cost());
    const double value = Evaluate(direction, Sample(pool, random));
    const double surprise = value - mean;
    mean += surprise / count;
    squares += surprise * (value - mean);
  }
  return squares / (kVarianceSamples - 1);
}

}  // namespace natgrad
