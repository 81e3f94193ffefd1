#include "core/pareto/hypervolume.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cfloat>

#include "core/pareto/volume/sampled_volume.h"
#include "tests/core/pareto/vectors.h"

namespace natgrad {
namespace {

// Counts the unit cells between zero and `reference` that some vector covers.
int CoveredCells(const std::vector<Values>& vectors, const Values& reference) {
  int count = 0;
  Values cell(reference.size());
  while (cell.back() < reference.back()) {
    count += std::ranges::any_of(vectors, [&](const Values& each) { return Covers(each, cell); });
    for (size_t i = 0; ++cell[i] == reference[i] && i + 1 < cell.size(); ++i) cell[i] = 0;
  }
  return count;
}

TEST(Hypervolume, EqualsTheNumberOfCoveredCells) {
  Random random(1);
  for (const auto& [objectives, levels] : {std::pair{2, 30}, {3, 10}, {4, 6}, {5, 5}, {6, 4}}) {
    for (const int count : {0, 1, 2, 5, 12, 25, 50}) {
      Values reference(objectives, levels);
      reference[1] = levels - 1;  // Some vectors lie on it.
      std::vector<Values> vectors(count);
      for (Values& vector : vectors) vector = LatticeVector(objectives, levels, random);
      if (count > 2) vectors[0][0] = levels + 1;
      const int cells = CoveredCells(vectors, reference);
      EXPECT_EQ(Hypervolume(vectors, reference), cells);
      EXPECT_EQ(BoundedHypervolume(vectors, reference).volume, cells);
      EXPECT_FALSE(BoundedHypervolume(vectors, reference).standard_error);
      for (int i = 0; i < 10; ++i) {
        std::vector<Values> more = vectors;
        more.push_back(LatticeVector(objectives, levels, random));
        EXPECT_EQ(HypervolumeGain(vectors, more.back(), reference),
                  Hypervolume(more, reference) - cells);
      }
    }
  }
}

TEST(Hypervolume, NeitherOverflowsNorUnderflowsOnTheWay) {
  const auto volume = [](const std::vector<Values>& vectors) {
    const Values origin(vectors[0].size());
    const size_t all[] = {vectors.size()};
    const double exact = Hypervolume(vectors, origin);
    EXPECT_NEAR(SampleVolume(vectors, origin, all, 10'000).volumes[0] / exact, 1, 0.01);
    return exact;
  };
  EXPECT_DOUBLE_EQ(volume({{-1e300, -1e300, -1e-300, -1e-300}}), 1);
  EXPECT_DOUBLE_EQ(volume({{-1e-300, -1e-300, -1e-300, -1e300, -1e300, -1e300}}), 1);
  EXPECT_DOUBLE_EQ(volume({{-1e200, -1, -1}, {-1, -1e200, -1}, {-1, -1, -1e200}}), 3e200);
  const std::vector<Values> wide = {{-DBL_MAX, 0}};
  EXPECT_EQ(Hypervolume(wide, {DBL_MAX, 0.25}), DBL_MAX / 2);
  EXPECT_EQ(Hypervolume(wide, {DBL_MAX, 1}), HUGE_VAL);
}

TEST(Hypervolume, GivesASmallGainExactlyUnderADistantReference) {
  const std::vector<Values> ends = {{0, 1}, {1, 0}};
  EXPECT_EQ(HypervolumeGain(ends, {0.5, 0.75}, {1e300, 1e300}), 0.125);
}

TEST(Hypervolume, SamplesWithinItsStandardError) {
  Random random(2);
  for (int objectives = 2; objectives <= 6; ++objectives) {
    std::vector<Values> vectors(100);
    for (Values& vector : vectors) vector = SphereVector(objectives, random);
    const Values reference(objectives, 0.95);
    const size_t counts[] = {10, 100};
    const SampledVolume sampled = SampleVolume(vectors, reference, counts, 1'000'000);
    const double exact = Hypervolume(vectors, reference);
    EXPECT_NEAR(sampled.volumes[1], exact, 4 * sampled.standard_error);
    EXPECT_LT(sampled.standard_error, 0.03 * exact);
    EXPECT_NEAR(sampled.volumes[0] / Hypervolume(std::span(vectors).first(10), reference), 1, 0.1);
  }
}

// The vectors of m whole numbers whose sum is s cover the cells whose sum is at least s. The others
// number C(s + m - 1, m).
TEST(Hypervolume, EstimatesALargeFrontAndItsGrowth) {
  constexpr int kSum = 24;
  std::vector<Values> vectors;
  Values vector(6);
  const auto fill = [&](const auto& self, int axis, int left) -> void {
    vector[axis] = left;
    if (axis == 5) return vectors.push_back(vector);
    for (int value = 0; value <= left; ++value) {
      vector[axis] = value;
      self(self, axis + 1, left - value);
    }
  };
  fill(fill, 0, kSum);
  Random(3).Shuffle(vectors);
  const Values reference(6, kSum + 1);
  const double exact = std::pow(kSum + 1, 6) - 475'020;

  const HypervolumeEstimate estimate = BoundedHypervolume(vectors, reference);
  ASSERT_TRUE(estimate.standard_error);
  EXPECT_NEAR(estimate.volume, exact, 4 * *estimate.standard_error);
  EXPECT_LT(*estimate.standard_error, 0.1 * exact);

  const size_t counts[] = {20, 30'000, vectors.size()};
  const std::vector<double> growth = HypervolumeGrowth(vectors, reference, counts, exact);
  EXPECT_EQ(growth[0], Hypervolume(std::span(vectors).first(20), reference));
  EXPECT_NEAR(growth[1] / exact, 1, 0.01);
  EXPECT_EQ(growth[2], exact);
}

}  // namespace
}  // namespace natgrad
