// The options of `sngd`, checked and with their defaults. docs/reference/algorithms.md describes
// them.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "core/boolean/polynomial.h"
#include "core/boolean/sngd/gradient_estimator.h"
#include "core/boolean/sngd/markov_field.h"
#include "core/problem.h"
#include "core/support/batcher.h"
#include "core/support/option_reader.h"

namespace natgrad {

struct SngdSettings {
  enum class Model : uint8_t { kIndependence, kGiven, kLearned, kTransformed };
  enum class Values : uint8_t { kAuto, kRaw, kRanks };
  enum class Pool : uint8_t { kUniform, kLatest, kBest };

  static absl::StatusOr<SngdSettings> Read(const Problem& problem, OptionReader& options);

  bool selects_statistics() const {
    return model == Model::kLearned || model == Model::kTransformed;
  }
  bool samples_exactly() const {
    return model == Model::kIndependence || model == Model::kTransformed;
  }
  bool regresses() const { return natural && estimator != GradientEstimator::Method::kDiagonal; }

  int size = 0;  // The number of spins.
  Model model = Model::kIndependence;
  std::vector<Monomial> statistics;  // Empty if selects_statistics().
  // These two apply if selects_statistics().
  bool hierarchical = false;
  int max_order = 0;

  BatchRules batches;
  int memory = 0;  // How many of the latest results a gradient is estimated from.
  // Whether a repeated point enters the gradient again. Without noise, it would tell a regression
  // nothing and make chance look significant.
  bool keeps_repeats = true;
  double selection = 1;  // The share of the recent results, best first, that enter the gradient.
  Values values = Values::kAuto;

  bool natural = true;
  // Each is automatic if unset.
  std::optional<GradientEstimator::Method> estimator;
  std::optional<double> ridge;
  std::optional<double> learning_rate;
  std::optional<double> max_kl;

  ChainSettings chain;
  Pool pool = Pool::kUniform;
};

}  // namespace natgrad
