// The points that a normal distribution gives, and how a generation of them ranks.
#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

#include "core/archive.h"
#include "core/outcome.h"

namespace natgrad {

// One point in three forms, in one allocation: the standard normal z, the step y that the shape of
// the distribution makes of it, and the position x.
class Sample {
 public:
  explicit Sample(int dimension = 0) : forms_(dimension, 3) {}

  auto whitened() { return forms_.col(0); }  // z
  auto whitened() const { return forms_.col(0); }
  auto step() { return forms_.col(1); }  // y
  auto step() const { return forms_.col(1); }
  auto position() { return forms_.col(2); }  // x
  auto position() const { return forms_.col(2); }

  void Transfer(Archive& archive) { archive(forms_); }

 private:
  Eigen::MatrixXd forms_;
};

struct ScoredSample {
  void Transfer(Archive& archive) { archive(sample, outcome, injected, options); }

  Sample sample;
  Outcome outcome;
  // Not drawn from the distribution as it is now: only the sample's position is valid.
  bool injected = false;
  std::vector<int> options = {};  // Of the choices, which the Gaussian does not cover.
};

// Best first; ties keep their order.
void Rank(std::vector<ScoredSample>& generation);

// Whether all outcomes of a ranked generation tie.
bool IsFlat(std::span<const ScoredSample> ranked);

// The longest Mahalanobis step that an injected sample may make: sqrt(n) + 2n / (n + 2).
double MaxInjectedLength(int dimension);

}  // namespace natgrad
