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
  // Unset: hot enough to mix, or 1 from a pool, which heat would erase.
  std::optional<double> first_temperature = {};
  std::optional<int> sweeps = {};  // Unset: more for a larger and colder model.
};

// Any statistics. Each sample is the end of a Gibbs chain of its own.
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
