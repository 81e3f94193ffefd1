#include "core/boolean/sngd/descent.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "core/boolean/sngd/independence_model.h"
#include "core/boolean/sngd/markov_field.h"

namespace natgrad {
namespace {

// The default step lengths where there is no regression to trust: for independent variables, and
// for other models. They and AutomaticStep are heuristics, whose effect
// bench/boolean_evaluations.py measures.
constexpr double kIndependenceStep = 1.2;
constexpr double kUntrustedStep = 0.2;
// Bounds the parameters of a MarkovField. It is far past the point where chains freeze, and only
// keeps the arithmetic finite.
constexpr double kMaxFieldParameter = 1e12;
// A direction's variance counts as at least this share of its variance under the uniform
// distribution. Otherwise max_kl would not limit the step of a distribution that has frozen.
constexpr double kLeastVarianceShare = 1e-4;

// The way from the uniform distribution to an optimum is about sqrt(size) long in the Fisher
// metric, and a regression that predicts well can go most of it at once.
double AutomaticStep(const SngdSettings& settings, const SngdGradient& gradient) {
  if (!settings.regresses()) return settings.samples_exactly() ? kIndependenceStep : kUntrustedStep;
  return kUntrustedStep + std::sqrt(settings.size) * std::pow(gradient.trust, 4);
}

// A step of length t along a direction with Fisher variance v moves the distribution by a KL
// divergence of about t^2 v / 2. With max_kl, that is solved for t.
double StepLength(const SngdSettings& settings, const SngdState& state,
                  const SngdGradient& gradient, Random& random, WorkMeter& meter) {
  if (!settings.max_kl) return settings.learning_rate.value_or(AutomaticStep(settings, gradient));
  double squares = 0;
  for (const Term& term : gradient.direction) squares += term.coefficient * term.coefficient;
  const double variance =
      std::max(state.MakeModel(settings)->Variance(gradient.direction, state.pool, random, meter),
               kLeastVarianceShare * squares);
  if (!(variance > 0)) return 0;
  return std::min(std::sqrt(2 * *settings.max_kl / variance),
                  settings.learning_rate.value_or(kInfinity));
}

// Returns the parameters of `theta` for the statistics of `direction`. A monomial that is no longer
// a statistic is dropped, except that a MarkovField keeps its single spins, which hold the first
// guess.
Polynomial Rebased(const SngdSettings& settings, const Polynomial& theta,
                   const Polynomial& direction) {
  absl::flat_hash_map<Monomial, double> parameters;
  for (const Term& term : theta) parameters[term.monomial] = term.coefficient;
  Polynomial rebased;
  for (const Term& term : direction) {
    const auto known = parameters.extract(term.monomial);
    rebased.push_back({term.monomial, known ? known.mapped() : 0});
  }
  if (settings.samples_exactly()) return rebased;
  for (const Term& term : theta) {
    if (term.monomial.size() == 1 && parameters.contains(term.monomial)) rebased.push_back(term);
  }
  return rebased;
}

std::vector<SpinVector> StartingPool(const SngdSettings& settings, const RecentResults& recent) {
  if (settings.pool == SngdSettings::Pool::kUniform) return {};
  if (settings.pool == SngdSettings::Pool::kLatest) {
    return {recent.batch_spins().begin(), recent.batch_spins().end()};
  }
  return recent.Best(std::max(settings.batches.population / 2, 1)).spins;
}

}  // namespace

// Samples differ from the guess in about 2 sqrt(size) spins, and in a quarter of them at most. The
// rule is a heuristic.
SngdState SngdState::Start(const SpinVector& guess) {
  const double lean = std::atanh(1 - 4 / std::sqrt(std::max<double>(guess.size(), 64)));
  SngdState state;
  for (int spin = 0; spin < std::ssize(guess); ++spin) {
    if (guess[spin] != 0) state.theta.push_back({{spin}, lean * guess[spin]});
    state.mode.push_back(guess[spin] > 0 ? 1 : -1);
  }
  return state;
}

SngdState SngdState::Next(const SngdSettings& settings, const RecentResults& recent, Random random,
                          WorkMeter& meter) const {
  SngdState next{.pool = StartingPool(settings, recent),
                 .gradient = gradient.Next(settings, recent, meter),
                 .steps = steps + 1};
  const Polynomial& direction = next.gradient.direction;
  SngdState rebased{.theta = Rebased(settings, theta, direction), .pool = pool};
  const double length = StepLength(settings, rebased, next.gradient, random, meter);
  // An independent variable keeps a probability of 1 / size for its rarer value.
  const double bound = settings.samples_exactly() ? std::atanh(1 - 2.0 / std::max(settings.size, 4))
                                                  : kMaxFieldParameter;
  next.theta = std::move(rebased.theta);
  for (size_t i = 0; i < direction.size(); ++i) {
    double& parameter = next.theta[i].coefficient;
    parameter = std::clamp(parameter - length * direction[i].coefficient, -bound, bound);
  }
  next.mode = next.MakeModel(settings)->Mode(random, meter);
  return next;
}

std::unique_ptr<SpinModel> SngdState::MakeModel(const SngdSettings& settings) const {
  if (settings.samples_exactly()) return std::make_unique<IndependenceModel>(theta, settings.size);
  // Once the regression is exact, finding the optimum depends only on the sampler.
  return std::make_unique<MarkovField>(theta, settings.size, settings.chain,
                                       /*thorough=*/gradient.regression.exact);
}

}  // namespace natgrad
