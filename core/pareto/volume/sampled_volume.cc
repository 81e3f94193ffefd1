// The estimator is Karp and Luby's for the size of a union, applied to rays instead of points.
//
// Seen from the reference point, vector i spans a box with the sides a_ij and the volume V_i. A ray
// through the point w leaves that box at r_i = min_j a_ij / w_j times w. With m objectives, the box
// has a volume proportional to r_i^m in a thin cone around the ray, and the union one proportional
// to max_i r_i^m. If w is uniform in a box that is chosen with a probability proportional to V_i,
// then the ray's density is proportional to sum_i r_i^m, and so
//
//   volume of the union = (sum_i V_i) E[max_i r_i^m / sum_i r_i^m].
//
// Unlike points in a bounding box, these rays cannot miss a union that is thin.
#include "core/pareto/volume/sampled_volume.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "core/support/random.h"
#include "core/support/stable_hash.h"

namespace natgrad {
namespace {

// Rays are traced in bundles, so that the arithmetic is vectorized and stays in the fastest cache.
constexpr int kBundleRays = 64;
// This many bundles give an error of about half a percent, which is less than a chart shows.
constexpr int64_t kMaxBundles = 512;
// Sides are kept within this factor of 1, so that the reciprocal of a part of one is finite.
constexpr WideVolume kGreatestSide = 1e290;

using Bundle = Eigen::Array<double, kBundleRays, 1>;

class RayTracer {
 public:
  RayTracer(std::span<const Values> vectors, const Values& reference)
      : sides_(Eigen::ArrayXXd::Zero(std::ssize(reference), std::ssize(vectors))) {
    const std::vector<WideVolume> units = MiddleSides(vectors, reference);
    WideVolume sum = 0;
    for (size_t i = 0; i < vectors.size(); ++i) {
      WideVolume volume = 1;
      for (size_t axis = 0; axis < reference.size(); ++axis) {
        const WideVolume side =
            std::max<WideVolume>(WideLength(vectors[i][axis], reference[axis]), 0);
        volume *= side;
        if (side == 0) continue;
        sides_(axis, i) = std::clamp(side / units[axis], 1 / kGreatestSide, kGreatestSide);
      }
      volume_sums_.push_back(sum += volume);
    }
  }

  WideVolume summed_volume() const { return volume_sums_.empty() ? 0 : volume_sums_.back(); }

  // Draws a bundle of rays. Column k of the result has, for each ray, the greatest r_i^m among the
  // first counts[k] boxes, over the sum for all boxes.
  Eigen::ArrayXXd Trace(std::span<const size_t> counts, Random& random) const {
    const std::vector<Bundle> reciprocals = DrawReciprocals(random);
    Eigen::ArrayXXd shares(kBundleRays, counts.size());
    Bundle greatest = Bundle::Zero();
    Bundle sum = Bundle::Zero();
    size_t box = 0;
    for (size_t k = 0; k < counts.size(); ++k) {
      for (; box < counts[k]; ++box) {
        Bundle reach = sides_(0, box) * reciprocals[0];
        for (int axis = 1; axis < sides_.rows(); ++axis) {
          reach = reach.min(sides_(axis, box) * reciprocals[axis]);
        }
        const Bundle power = Power(reach);
        greatest = greatest.max(power);
        sum += power;
      }
      shares.col(k) = greatest;
    }
    return shares.colwise() / sum;
  }

 private:
  // For each axis, the geometric mean of the shortest and the longest side.
  static std::vector<WideVolume> MiddleSides(std::span<const Values> vectors,
                                             const Values& reference) {
    std::vector<WideVolume> middles;
    for (size_t axis = 0; axis < reference.size(); ++axis) {
      WideVolume shortest = HUGE_VALL;
      WideVolume longest = 0;
      for (const Values& vector : vectors) {
        const WideVolume side = WideLength(vector[axis], reference[axis]);
        if (side <= 0) continue;
        shortest = std::min(shortest, side);
        longest = std::max(longest, side);
      }
      middles.push_back(longest > 0 ? std::sqrt(shortest * longest) : 1);
    }
    return middles;
  }

  // For each axis j, the rays' 1 / w_j.
  std::vector<Bundle> DrawReciprocals(Random& random) const {
    std::vector<Bundle> reciprocals(sides_.rows());
    for (int ray = 0; ray < kBundleRays; ++ray) {
      const auto box = std::ranges::upper_bound(volume_sums_, random.Uniform() * summed_volume()) -
                       volume_sums_.begin();
      for (int axis = 0; axis < sides_.rows(); ++axis) {
        reciprocals[axis][ray] = 1 / ((1 - random.Uniform()) * sides_(axis, box));
      }
    }
    return reciprocals;
  }

  Bundle Power(const Bundle& reach) const {
    switch (sides_.rows()) {
      case 2:
        return reach.square();
      case 3:
        return reach.cube();
      case 4:
        return reach.square().square();
      case 5:
        return reach.square().square() * reach;
      default:
        return reach.cube().square();
    }
  }

  Eigen::ArrayXXd sides_;                // A column for each box, in units of MiddleSides.
  std::vector<WideVolume> volume_sums_;  // Of the boxes up to and including each one.
};

}  // namespace

SampledVolume SampleVolume(std::span<const Values> vectors, const Values& reference,
                           std::span<const size_t> counts, int64_t steps) {
  const RayTracer tracer(vectors, reference);
  SampledVolume sampled{.volumes = std::vector<WideVolume>(counts.size())};
  if (tracer.summed_volume() == 0) return sampled;

  const int64_t bundles =
      std::clamp<int64_t>(steps / kBundleRays / std::ssize(vectors), 1, kMaxBundles);
  Random random(StableHash("hypervolume"));
  Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(std::ssize(counts));
  Eigen::ArrayXd last_shares(bundles * kBundleRays);
  for (int64_t bundle = 0; bundle < bundles; ++bundle) {
    const Eigen::ArrayXXd shares = tracer.Trace(counts, random);
    sums += shares.colwise().sum().transpose();
    last_shares.segment<kBundleRays>(bundle * kBundleRays) = shares.rightCols<1>();
  }
  const auto rays = static_cast<double>(last_shares.size());
  for (size_t k = 0; k < counts.size(); ++k) {
    sampled.volumes[k] = tracer.summed_volume() * sums[k] / rays;
  }
  const double variance = (last_shares - last_shares.mean()).square().sum() / (rays - 1);
  sampled.standard_error = tracer.summed_volume() * std::sqrt(variance / rays);
  return sampled;
}

}  // namespace natgrad
