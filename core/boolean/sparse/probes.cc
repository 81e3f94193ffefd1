#include "core/boolean/sparse/probes.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "core/boolean/gibbs_sampler.h"

namespace natgrad {
namespace {

constexpr double kProbeShare = 0.06;
constexpr double kTrustedR2 = 0.9;
constexpr int kQuickSweeps = 50;
constexpr int kTrustedSweeps = 500;
constexpr int kSweepsPerSpin = 10;
constexpr int kTrustedChains = 6;
constexpr double kMaxProbingCost = 4e9;  // In nanoseconds.

double Quality(const FitnessModel& model) {
  if (model.exact) return 1;
  const double correlation = std::max(model.held_out_rank_correlation.value_or(0), 0.0);
  return std::max(correlation * correlation,
                  model.expected_r2 > kTrustedR2 ? model.expected_r2 : 0);
}

// The model of values knows nothing of infeasible points, so the hazard keeps its probes from them.
// How heavily is left to chance, as the best points often lie at the edge.
Polynomial Exponent(const FitnessModels& models, const FitnessModel& model, Random& random) {
  Polynomial exponent = Scaled(model.polynomial, -1);
  if (&model != &models.values || models.hazard.empty()) return exponent;
  const double weight = std::exp(random.Uniform(std::log(0.1), std::log(4.0)));
  std::ranges::copy(Scaled(models.hazard.polynomial, -weight), std::back_inserter(exponent));
  return Simplified(std::move(exponent));
}

std::vector<SpinVector> Probe(const Polynomial& exponent, int spins, int count, double quality,
                              int effort, Random& random, WorkMeter& meter) {
  GibbsSampler sampler(exponent, spins);
  if (!(sampler.typical_field() > 0)) return {};
  const Cooling cooling{.first = sampler.typical_field() / 0.7,
                        .last = sampler.typical_field() / 8};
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
  if (Quality(other) > 0.25) {
    std::ranges::move(Probe(Exponent(models, other, random), spins, 1,
                            Quality(other) > quality ? Quality(other) : 0, 0, random, meter),
                      std::back_inserter(probes));
  }
  return probes;
}

}  // namespace natgrad
