// Step-size adaptation for the continuous variables alone. A strategy adapts one step size to all
// coordinates, so those of settled discrete variables, which carry no signal, drown out the rest.
#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

#include "core/gaussian/strategy.h"
#include "core/support/archive.h"

namespace natgrad {

class ContinuousStep {
 public:
  explicit ContinuousStep(std::vector<int> coordinates);

  // After the strategy's own update with `ranked`, which was not flat. `pace` is between 0 and 1.
  void Adapt(std::span<const ScoredSample> ranked, double pace, Strategy& strategy);

  void Reset() { path_.setZero(); }
  void Transfer(Archive& archive) { archive(path_); }

 private:
  std::vector<int> coordinates_;
  Eigen::VectorXd path_;
};

}  // namespace natgrad
