#include "core/pareto/hypervolume.h"

#include <algorithm>
#include <utility>

#include "core/pareto/volume/exact_volume.h"
#include "core/pareto/volume/sampled_volume.h"

namespace natgrad {
namespace {

// The limits on the work of one call, each of which was measured to take 0.1 to 0.15 seconds.
constexpr int64_t kExactVolumeSteps = 16'000'000;
constexpr int64_t kSampledVolumeSteps = 64'000'000;
// The growth needs only the shape of a curve, whose end is known.
constexpr int64_t kSampledGrowthSteps = kSampledVolumeSteps / 4;

template <size_t kAxes>
BoxCorner<kAxes> ToCorner(const Values& values) {
  BoxCorner<kAxes> corner;
  std::copy_n(values.begin(), kAxes, corner.begin());
  return corner;
}

// Calls `function` with the reference point as an array, so that loops over it have a fixed length.
template <typename Function>
auto WithFixedSize(const Values& reference, Function function) {
  switch (reference.size()) {
    case 2:
      return function(ToCorner<2>(reference));
    case 3:
      return function(ToCorner<3>(reference));
    case 4:
      return function(ToCorner<4>(reference));
    case 5:
      return function(ToCorner<5>(reference));
    default:
      return function(ToCorner<6>(reference));
  }
}

bool SpansVolume(const Values& vector, const Values& reference) {
  for (size_t i = 0; i < reference.size(); ++i) {
    if (!(vector[i] < reference[i])) return false;
  }
  return true;
}

double ExactVolume(std::span<const Values> vectors, const Values& reference, VolumeWork& work) {
  return WithFixedSize(reference, [&]<size_t kAxes>(const BoxCorner<kAxes>& limit) {
    std::vector<BoxCorner<kAxes>> corners;
    corners.reserve(vectors.size());
    for (const Values& vector : vectors) {
      if (SpansVolume(vector, reference)) corners.push_back(ToCorner<kAxes>(vector));
    }
    return UnionVolume(std::move(corners), limit, work);
  });
}

// The volumes for as many of the counts as the work allows.
std::vector<double> ExactGrowth(std::span<const Values> vectors, const Values& reference,
                                std::span<const size_t> counts) {
  return WithFixedSize(reference, [&]<size_t kAxes>(const BoxCorner<kAxes>& limit) {
    VolumeWork work(kExactVolumeSteps);
    GrowingUnion<kAxes> boxes(limit);
    std::vector<double> volumes;
    WideVolume volume = 0;
    size_t added = 0;
    for (const size_t count : counts) {
      for (; added < count; ++added) {
        if (!SpansVolume(vectors[added], reference)) continue;
        volume += boxes.Add(ToCorner<kAxes>(vectors[added]), work);
        if (work.used_up()) return volumes;
      }
      volumes.push_back(volume);
    }
    return volumes;
  });
}

}  // namespace

double Hypervolume(std::span<const Values> vectors, const Values& reference) {
  VolumeWork unlimited;
  return ExactVolume(vectors, reference, unlimited);
}

double HypervolumeGain(std::span<const Values> vectors, const Values& added,
                       const Values& reference) {
  if (!SpansVolume(added, reference)) return 0;
  return WithFixedSize(reference, [&]<size_t kAxes>(const BoxCorner<kAxes>& limit) {
    VolumeWork unlimited;
    return UncoveredVolume(vectors, ToCorner<kAxes>(added), limit, unlimited).value_or(0);
  });
}

HypervolumeEstimate BoundedHypervolume(std::span<const Values> vectors, const Values& reference) {
  // Up to three objectives, the sweep takes little longer than sorting.
  if (reference.size() <= 3) return {.volume = Hypervolume(vectors, reference)};
  VolumeWork work(kExactVolumeSteps);
  const double volume = ExactVolume(vectors, reference, work);
  if (!work.used_up()) return {.volume = volume};
  const size_t all[] = {vectors.size()};
  const SampledVolume sampled = SampleVolume(vectors, reference, all, kSampledVolumeSteps);
  return {static_cast<double>(sampled.volumes.back()), static_cast<double>(sampled.standard_error)};
}

std::vector<double> HypervolumeGrowth(std::span<const Values> vectors, const Values& reference,
                                      std::span<const size_t> counts, double final_volume) {
  std::vector<double> volumes = ExactGrowth(vectors, reference, counts);
  if (const size_t exact = volumes.size(); exact < counts.size()) {
    // The sampled curve is stretched to lead from the last exact volume to the final one.
    const std::vector<WideVolume> sampled =
        SampleVolume(vectors, reference, counts, kSampledGrowthSteps).volumes;
    const double start = exact > 0 ? volumes.back() : 0;
    const WideVolume sampled_start = exact > 0 ? sampled[exact - 1] : 0;
    const WideVolume rise = sampled.back() - sampled_start;
    for (size_t k = exact; k < counts.size(); ++k) {
      const WideVolume share = rise > 0 ? (sampled[k] - sampled_start) / rise : 0;
      volumes.push_back(start + share * std::max(final_volume - start, 0.0));
    }
  }
  for (double& volume : volumes) volume = std::min(volume, final_volume);
  volumes.back() = final_volume;
  return volumes;
}

}  // namespace natgrad
