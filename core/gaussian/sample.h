// The points that a normal distribution gives, and how a generation of them ranks.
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

// Where a distribution stood when it placed a sample: x = mean + scales .* y.
struct Placement {
  void Transfer(Archive& archive) { archive(mean, scales); }

  Eigen::VectorXd mean;
  Eigen::VectorXd scales;
};

// One point in three forms: the standard normal z, the step y that the shape of the distribution
// makes of it, and the position x.
//
// In full these take 24 bytes for each coordinate. A packed sample rounds z and y, and computes x
// from y. It takes 2 bytes for each coordinate if y = z, and otherwise 6: the steps of a narrow
// distribution need more digits.
class Sample {
 public:
  using Form = Eigen::Ref<const Eigen::VectorXd>;

  explicit Sample(int dimension = 0) : forms_(dimension, 3) {}

  // z, y and x. The Form of a packed sample owns its numbers, and a copy of that Form does not.
  Form whitened() const { return packed_.empty() ? Form(forms_.col(0)) : PackedWhitened(); }
  Form step() const { return packed_.empty() ? Form(forms_.col(1)) : PackedStep(); }
  Form position() const { return packed_.empty() ? Form(forms_.col(2)) : PackedPosition(); }

  // Each of these unpacks the sample.
  auto mutable_whitened() { return FullForms().col(0); }
  auto mutable_step() { return FullForms().col(1); }
  auto mutable_position() { return FullForms().col(2); }

  // The position must be `placement` of `reach` times the step. A reach above 1 says that the step
  // was shortened.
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

  Eigen::MatrixXd forms_;  // Empty while packed.
  // One or none. An optional would make each of the many full samples slower to move.
  std::vector<Packed> packed_;
  bool was_packed_ = false;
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
