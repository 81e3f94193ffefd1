#include "core/boolean/sparse/probes.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "core/boolean/gibbs_sampler.h"

namespace natgrad {
namespace {

// These constants are heuristics with no derivation. bench/boolean_evaluations.py measures their
// effect.
//
// The share of a batch that goes to the probes of a perfect model.
constexpr double kProbeShare = 0.06;
// A model of higher quality than this is trusted, and gets more and longer chains.
constexpr double kTrustedR2 = 0.9;
constexpr int kQuickSweeps = 50;
constexpr int kTrustedSweeps = 500;
constexpr int kSweepsPerSpin = 10;
constexpr int kTrustedChains = 6;
constexpr double kMaxProbingCost = 4e9;  // The most work for one model's chains, in nanoseconds.

// Chains cool from the typical local field over the first number to that over the second.
constexpr double kFirstInverseTemperature = 0.7;
constexpr double kLastInverseTemperature = 8;
// The range of the weight of the predicted risk against the predicted value.
constexpr double kLeastHazardWeight = 0.1;
constexpr double kGreatestHazardWeight = 4;
// The model that does not lead gets one probe if its quality is above this.
constexpr double kLeastSecondQuality = 0.25;

// From 0 to 1: about the share of the variance that the model explains at new points.
double Quality(const FitnessModel& model) {
  if (model.exact) return 1;
  const double correlation = std::max(model.held_out_rank_correlation.value_or(0), 0.0);
  return std::max(correlation * correlation,
                  model.expected_r2 > kTrustedR2 ? model.expected_r2 : 0);
}

// The polynomial that the chains maximize. The model of values knows nothing of infeasible points,
// so the predicted risk is subtracted from it. The risk's weight is random, since the best points
// often lie at the edge of the feasible set.
Polynomial Exponent(const FitnessModels& models, const FitnessModel& model, Random& random) {
  Polynomial exponent = Scaled(model.polynomial, -1);
  if (&model != &models.values || models.hazard.empty()) return exponent;
  const double weight =
      std::exp(random.Uniform(std::log(kLeastHazardWeight), std::log(kGreatestHazardWeight)));
  std::ranges::copy(Scaled(models.hazard.polynomial, -weight), std::back_inserter(exponent));
  return Simplified(std::move(exponent));
}

std::vector<SpinVector> Probe(const Polynomial& exponent, int spins, int count, double quality,
                              int effort, Random& random, WorkMeter& meter) {
  GibbsSampler sampler(exponent, spins);
  if (!(sampler.typical_field() > 0)) return {};
  const Cooling cooling{.first = sampler.typical_field() / kFirstInverseTemperature,
                        .last = sampler.typical_field() / kLastInverseTemperature};
  const bool trusted = quality > kTrustedR2;
  const int chains = trusted ? std::max(count, kTrustedChains) : count;
  const double wanted =
      trusted ? std::ldexp(std::max(kTrustedSweeps, kSweepsPerSpin * spins), effort) : kQuickSweeps;
  const int sweeps = std::ceil(std::min(wanted, kMaxProbingCost / chains / sampler.sweep_cost()));

  std::set<std::pair<double, SpinVector>> ends;
  for (int chain = 0; chain < chains && !meter.cancelled(); ++chain) {
    meter.Spend(sweeps * sampler.sweep_cost());
    sampler.set_state(UniformSpins(spins, random));
    sampler.Maximize(cooling, sweeps, random);
    ends.emplace(-Evaluate(exponent, sampler.state()), sampler.state());
  }
  std::vector<SpinVector> probes;
  for (const auto& [loss, state] : ends) {
    if (std::ssize(probes) < count) probes.push_back(state);
  }
  return probes;
}

}  // namespace

std::vector<SpinVector> FindProbes(const FitnessModels& models, int spins, int batch, int effort,
                                   Random& random, WorkMeter& meter) {
  const FitnessModel& leader = models.leader();
  const FitnessModel& other = &leader == &models.values ? models.ranks : models.values;
  const double quality = Quality(leader);
  const int count = 1 + std::lround(std::max(1.0, kProbeShare * batch) * quality);
  std::vector<SpinVector> probes =
      Probe(Exponent(models, leader, random), spins, count, quality, effort, random, meter);
  if (Quality(other) > kLeastSecondQuality) {
    std::ranges::move(Probe(Exponent(models, other, random), spins, 1,
                            Quality(other) > quality ? Quality(other) : 0, 0, random, meter),
                      std::back_inserter(probes));
  }
  return probes;
}

}  // namespace natgrad
