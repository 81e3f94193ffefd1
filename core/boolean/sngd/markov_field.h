// A model with any monomials as its statistics, which is sampled by Gibbs chains.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/boolean/cooling.h"
#include "core/boolean/gibbs_sampler.h"
#include "core/boolean/sngd/spin_model.h"

namespace natgrad {

// A chain makes no more sweeps than fit into about this many nanoseconds.
inline constexpr double kMaxChainCost = 5e7;

// Every chain cools to temperature 1, where its target is the model.
struct ChainSettings {
  Cooling::Scheme cooling = Cooling::Scheme::kLinear;
  // If unset, a chain from a uniform point starts hot enough to mix. A chain from a pool starts at
  // 1, since heat would erase its start.
  std::optional<double> first_temperature = {};
  std::optional<int> sweeps = {};  // If unset, a larger and colder model gets more.
};

// A Markov random field. Each sample is the last state of a Gibbs chain of its own.
class MarkovField final : public SpinModel {
 public:
  // `thorough` lengthens the automatic chains.
  MarkovField(const Polynomial& theta, int size, const ChainSettings& settings, bool thorough);

  SpinVector Sample(std::span<const SpinVector> pool, Random& random) override;
  SpinVector Mode(Random& random, WorkMeter& meter) override;
  double Variance(const Polynomial& direction, std::span<const SpinVector> pool, Random& random,
                  WorkMeter& meter) override;
  std::vector<double> Means() const override { return {}; }

 private:
  GibbsSampler sampler_;
  ChainSettings settings_;
  double mixing_temperature_;
  int sweeps_;
};

}  // namespace natgrad
