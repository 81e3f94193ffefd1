// Samples of a Gaussian (gaussian.h), and the ranking of a generation of them.
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/gaussian/fixed_point.h"
#include "core/outcome.h"
#include "core/support/archive.h"

namespace natgrad {

// The map from a step y to a position, x = mean + scales .* y, as it was when a sample was packed.
// The scales include the step size.
struct Placement {
  void Transfer(Archive& archive) { archive(mean, scales); }

  Eigen::VectorXd mean;
  Eigen::VectorXd scales;
};

// One sample in its three forms: the standard normal z, the step y = A z, and the position x.
//
// In full these take 24 bytes for each coordinate, which is too much with many variables and many
// workers. A "packed" sample stores z and y rounded, and computes x from y. It takes 2 bytes for
// each coordinate if y = z. Otherwise it takes 6, since y needs more digits to resolve the short
// axes of an ill-conditioned distribution.
class Sample {
 public:
  using Form = Eigen::Ref<const Eigen::VectorXd>;

  explicit Sample(int dimension = 0) : forms_(dimension, 3) {}

  // z, y and x. For a packed sample the returned Form owns the unpacked numbers, but a copy of that
  // Form only refers to them, and must not outlive it.
  Form whitened() const { return packed_.empty() ? Form(forms_.col(0)) : PackedWhitened(); }
  Form step() const { return packed_.empty() ? Form(forms_.col(1)) : PackedStep(); }
  Form position() const { return packed_.empty() ? Form(forms_.col(2)) : PackedPosition(); }

  // Each of these unpacks the sample.
  auto mutable_whitened() { return FullForms().col(0); }
  auto mutable_step() { return FullForms().col(1); }
  auto mutable_position() { return FullForms().col(2); }

  // Packs the sample, whose position must be mean + reach * scales .* y under `placement`. `reach`
  // is 1 unless the step was shortened.
  void Pack(std::shared_ptr<Placement> placement, double reach);

  // Whether it is packed, or was until it was changed.
  bool was_packed() const { return was_packed_; }

  void Transfer(Archive& archive) { archive(forms_, packed_, was_packed_); }

 private:
  struct Packed {
    void Transfer(Archive& archive) { archive(whitened, step, placement, reach); }

    FixedPoint<int16_t> whitened;
    FixedPoint<int32_t> step;  // Empty if y = z.
    std::shared_ptr<Placement> placement;
    double reach = 1;
  };

  Form PackedWhitened() const;
  Form PackedStep() const;
  Form PackedPosition() const;
  void Unpack();

  Eigen::MatrixXd& FullForms() {
    if (!packed_.empty()) Unpack();
    return forms_;
  }

  Eigen::MatrixXd forms_;  // The columns z, y and x. Empty while packed.
  // Has one element while the sample is packed, and otherwise none. A std::optional would make the
  // far more common full samples larger and slower to move.
  std::vector<Packed> packed_;
  bool was_packed_ = false;
};

// A sample with the outcome of its evaluation.
struct ScoredSample {
  void Transfer(Archive& archive) { archive(sample, outcome, injected, options); }

  Sample sample;
  Outcome outcome;
  // Whether the sample was not drawn from the current distribution, as with an imported result.
  // Only its position is then valid, until Selection::Recombine computes its step.
  bool injected = false;
  // The option of each choice, since the Gaussian has no coordinates for choices.
  std::vector<int> options = {};
};

// Sorts a generation best first. Ties keep their order.
void Rank(std::vector<ScoredSample>& generation);

// Whether a ranked generation is "flat": all of its outcomes tie.
bool IsFlat(std::span<const ScoredSample> ranked);

// The greatest |z| allowed to an injected sample, sqrt(n) + 2n / (n + 2). This is c_y in Hansen,
// "Injecting External Solutions Into CMA-ES" (arXiv:1110.4181).
double MaxInjectedLength(int dimension);

}  // namespace natgrad
